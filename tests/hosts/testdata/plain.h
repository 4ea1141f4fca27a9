/* What the plain C hosts share. NOISE in the environment is the byte that fills all
 * memory which a plugin has no business reading. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int noise(void) { return getenv("NOISE") ? atoi(getenv("NOISE")) : 0; }

/* Returns zeroed memory between margins of noise. */
static void *buffer(size_t size) {
    enum { MARGIN = 1 << 14 };
    char *all = malloc(size + 2 * MARGIN);
    memset(all, noise(), size + 2 * MARGIN);
    return memset(all + MARGIN, 0, size);
}

/* Leaves noise where the next call will have its variables. */
static __attribute__((noinline)) void dirty_stack(void) {
    char room[1 << 16];
    memset(room, noise(), sizeof room);
    __asm__ volatile("" : : "r"(room) : "memory");
}

static uint32_t checksum(uint32_t crc, const void *data, size_t size) {
    const unsigned char *bytes = data;
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
    }
    return ~crc;
}

static void *open_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return library;
}

static void report(const char *name, uint32_t crc) {
    printf("%s: output %08x\n", name, crc);
    fflush(stdout);
}
