/* libpshwpc: measure parts of a program. For C89 and later, and C++.
 *
 * Each call returns PS_SUCCESS, or a code for ps_strerror. Counters and regions belong to the
 * calling thread. With PS_HWPC=off in the environment, the calls measure nothing, and succeed. */
#ifndef PSHWPC_H
#define PSHWPC_H

/* C89 has no long long, but its compilers do. */
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define PS_SUCCESS 0
#define PS_ERROR_NULL_POINTER 1
#define PS_ERROR_NOT_INITIALIZED 2
#define PS_ERROR_NOT_STARTED 3
#define PS_ERROR_ALREADY_STARTED 4
#define PS_ERROR_UNBALANCED 5
#define PS_ERROR_BAD_NAME 6
#define PS_ERROR_TOO_DEEP 7
#define PS_ERROR_CONFIG 8
#define PS_ERROR_CANNOT_MEASURE 9
#define PS_ERROR_NEEDS_PSRUN 10
#define PS_ERROR_UNAVAILABLE 11
#define PS_ERROR_CANNOT_WRITE 12
#define PS_ERROR_NO_MEMORY 13
#define PS_ERROR_BUSY 14
#define PS_ERROR_OTHER_RELEASE 15

/* Named regions. They nest, and need no other call. Under psrun they join its report. Otherwise the
 * program writes a report as it exits if PS_HWPC_CONFIG is set, and they do nothing if it is not.
 * A name has 1 to 1024 bytes, and is copied. */
int ps_hwpc_region_begin(const char* name);
int ps_hwpc_region_end(const char* name);

/* Once regions are known to do nothing, these macros save the calls. */
extern int ps_hwpc_regions_are_off;
#ifdef __ATOMIC_RELAXED
__attribute__((__always_inline__, __no_instrument_function__)) static __inline__ int ps_hwpc_mark(
    int (*mark)(const char*), const char* name) {
  return name && __atomic_load_n(&ps_hwpc_regions_are_off, __ATOMIC_RELAXED) ? PS_SUCCESS
                                                                             : mark(name);
}
#define ps_hwpc_region_begin(name) ps_hwpc_mark(ps_hwpc_region_begin, name)
#define ps_hwpc_region_end(name) ps_hwpc_mark(ps_hwpc_region_end, name)
#endif

/* Reads the config that PS_HWPC_CONFIG names, or the default one. One call serves all threads. */
int ps_hwpc_init(void);
/* Starts counting or sampling, or resumes after ps_hwpc_suspend. */
int ps_hwpc_start(void);
int ps_hwpc_suspend(void);
/* Forgets what has been measured. A measurement that is running goes on. */
int ps_hwpc_reset(void);
/* Writes what has been measured so far to PREFIX.PID.HOST.xml. */
int ps_hwpc_xml_write(const char* prefix);
/* Writes the report, and ends the measurement. After a failure to write, it is only suspended. */
int ps_hwpc_stop(const char* prefix);
int ps_hwpc_shutdown(void);

/* The events that are measured here, which may be fewer than the config's. The names last until
 * ps_hwpc_shutdown. */
int ps_hwpc_numevents(int* count);
int ps_hwpc_eventnames(char*** names);
/* Each event's count so far; -1, and PS_ERROR_UNAVAILABLE, where it has none. */
int ps_hwpc_read(long long* counts);
/* The part of the time for which each event had a counter. Below 1, its count is an estimate. */
int ps_hwpc_coverage(double* fractions);

const char* ps_strerror(int code);
/* Prints "MESSAGE: ", unless it is null, then the code's meaning, to standard error. */
void ps_perror(int code, const char* message);

#ifdef __cplusplus
}
#endif

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif
