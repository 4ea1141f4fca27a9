/* What the benchmark plugins share: callbacks that do next to nothing, and loops
 * of calls, on this thread or on one of the plugin's own. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CALLS = 4096 }; /* as many tasks as Ready Up queues */

static volatile unsigned sink;
static void task(void *user) { sink = 0; }

static int64_t (*bare_export)(int64_t);
static const char *wanted;
static double nanoseconds;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e9 + t.tv_nsec;
}

/* The first call binds a new thread to Go, so it is not timed. */
#define TIME(name, call) \
    if (!strcmp(wanted, name)) { \
        (void)(call); \
        double start = now(); \
        for (int i = 1; i < CALLS; i++) (void)(call); \
        nanoseconds = (now() - start) / (CALLS - 1); \
    }

static void *time_calls(void *unused);

static double measure(const char *call, int on_worker, uintptr_t baseline) {
    pthread_t thread;
    wanted = call, bare_export = (int64_t (*)(int64_t))baseline, nanoseconds = 0;
    if (!on_worker) {
        time_calls(NULL);
    } else if (!pthread_create(&thread, NULL, time_calls, NULL)) {
        pthread_join(thread, NULL);
    }
    return nanoseconds;
}
