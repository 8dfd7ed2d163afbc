/* Runs a command as a shell's foreground job on a new terminal. When the command has printed a
 * line, it types Ctrl-Z, resumes the job, types Ctrl-C, and prints what a shell would have seen. */
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

static void type(int keyboard, char key) {
  if (write(keyboard, &key, 1) != 1) abort();
}

static void describe_next_change(pid_t job, int output) {
  int status = 0;
  waitpid(job, &status, WUNTRACED);
  if (WIFSTOPPED(status)) dprintf(output, "stopped by %d\n", WSTOPSIG(status));
  if (WIFSIGNALED(status)) dprintf(output, "killed by %d\n", WTERMSIG(status));
  if (WIFEXITED(status)) dprintf(output, "exited with %d\n", WEXITSTATUS(status));
}

static void act_as_shell(char** command) {
  const int output = dup(STDOUT_FILENO);
  int keyboard = 0;
  int terminal = 0;
  if (openpty(&keyboard, &terminal, NULL, NULL, NULL) != 0 || login_tty(terminal) != 0) exit(77);
  alarm(30);
  signal(SIGTTOU, SIG_IGN);
  const pid_t job = fork();
  if (job == 0) {
    setpgid(0, 0);
    tcsetpgrp(STDIN_FILENO, getpid());
    for (int number = 1; number < 32; ++number) signal(number, SIG_DFL);
    execvp(command[0], command);
    _exit(127);
  }
  for (char byte = 0; byte != '\n' && read(keyboard, &byte, 1) == 1;) continue;
  type(keyboard, '\x1a');
  describe_next_change(job, output);
  kill(-job, SIGCONT);
  usleep(100000);
  type(keyboard, '\x03');
  describe_next_change(job, output);
  signal(SIGHUP, SIG_IGN);
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  /* The leader of a group cannot start a session. */
  if (fork() == 0) {
    act_as_shell(argv + 1);
    return 0;
  }
  int status = 0;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
