/* Usage: time_limit SECONDS COMMAND...
 * Runs the command, and afterwards ends every process that it started, even one that has left its
 * session. The exit status is the command's, or 124 if its time ran out. */
#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Ends the process if it is our child. */
static void end_if_child(pid_t pid, bool names_it) {
  char text[512];
  snprintf(text, sizeof text, "/proc/%d/stat", pid);
  FILE* file = fopen(text, "r");
  if (file == NULL) return;
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  fclose(file);
  char* name_end = strrchr(text, ')');
  if (name_end == NULL || strtol(name_end + strlen(") S"), NULL, 10) != getpid()) return;
  name_end[1] = '\0';
  if (names_it) fprintf(stderr, "ended process %s\n", text);
  kill(pid, SIGKILL);
  waitpid(pid, NULL, 0);
}

/* The children of each process that ends become ours, until there are none. */
static void end_descendants(bool names_them) {
  while (waitpid(-1, NULL, WNOHANG) >= 0) {
    DIR* processes = opendir("/proc");
    if (processes == NULL) return;
    for (const struct dirent* entry; (entry = readdir(processes)) != NULL;)
      end_if_child((pid_t)strtol(entry->d_name, NULL, 10), names_them);
    closedir(processes);
  }
}

/* Returns the command's exit status, or minus the signal that came first. */
static int wait_for(pid_t command, const sigset_t* signals) {
  for (;;) {
    const int signal = sigwaitinfo(signals, NULL);
    if (signal > 0 && signal != SIGCHLD) return -signal;
    int status = 0;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == command) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
  }
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const int awaited[] = {SIGCHLD, SIGALRM, SIGINT, SIGTERM, SIGHUP};
  sigset_t signals;
  sigset_t original;
  sigemptyset(&signals);
  for (size_t i = 0; i < sizeof awaited / sizeof *awaited; ++i) sigaddset(&signals, awaited[i]);
  sigprocmask(SIG_BLOCK, &signals, &original);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const pid_t command = fork();
  if (command <= 0) {
    sigprocmask(SIG_SETMASK, &original, NULL);
    if (command == 0) execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 127;
  }
  alarm((unsigned)strtoul(argv[1], NULL, 10));
  const int result = wait_for(command, &signals);
  const bool is_late = result == -SIGALRM;
  if (is_late) fprintf(stderr, "the test did not end within its time limit of %s s\n", argv[1]);
  end_descendants(is_late);
  if (result >= 0) return result;
  if (is_late) return 124;
  /* The shell that waits for this stops too only if this dies of the signal. */
  sigprocmask(SIG_SETMASK, &original, NULL);
  raise(-result);
  return 128 - result;
}
