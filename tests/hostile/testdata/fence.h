/* Buffers that notice a stray access, and the loop that both plugins run. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 65536, MARGIN = 64, MARK = 0xA5 };

static struct { char *map, *start; size_t length; } lent[8];
static int nlent, ncalls;
static char huge[(1 << 20) + 2];

static void *fenced(size_t size) {
    size_t length = (size + MARGIN + PAGE - 1) / PAGE * PAGE + PAGE;
    char *map = mmap(0, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *start = map + length - PAGE - size;
    mprotect(map + length - PAGE, PAGE, PROT_NONE);
    memset(start - MARGIN, MARK, MARGIN);
    lent[nlent].map = map, lent[nlent].start = start, lent[nlent++].length = length;
    return start;
}

/* A buffer that starts with a size, which need not be its own. */
static void *sized(size_t size, uint32_t claimed) { return memcpy(fenced(size), &claimed, sizeof claimed); }

static void settle(const char *call) {
    while (nlent--) {
        for (int i = 1; i <= MARGIN; i++)
            if ((unsigned char)lent[nlent].start[-i] != MARK) {
                fprintf(stderr, "wrote before the buffer: %s\n", call);
                abort();
            }
        munmap(lent[nlent].map, lent[nlent].length);
    }
    nlent = 0;
    ncalls++;
}

static long nothing(void) { return 0; }

#define TRY(...) (__VA_ARGS__, settle(#__VA_ARGS__))

static void *try_all(void *);

static void attack(void) {
    pthread_t thread;
    memset(huge, 'a', sizeof huge - 1);
    try_all(0);
    pthread_create(&thread, 0, try_all, 0);
    pthread_join(thread, 0);
}

/* Returns the handle of the load before this one. */
static void *swap_handle(const char *variable, void *self) {
    void *stale = 0;
    char text[32];
    if (getenv(variable)) sscanf(getenv(variable), "%p", &stale);
    snprintf(text, sizeof text, "%p", self);
    setenv(variable, text, 1);
    return stale;
}
