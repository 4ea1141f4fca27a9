// One function for each way to go wrong.
#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <stdexcept>
#include <vector>

static char *volatile wild = (char *)0x1234;
static volatile int never;

namespace game {
__attribute__((noinline)) void explode() { throw std::runtime_error("boom"); }
__attribute__((noinline)) void promise() noexcept { if (!never) explode(); }
}

extern "C" {
int64_t fine(int64_t n) { return n + 1; }
void write_wild() { *wild = 1; }
int read_at(volatile char *p) { return *p; }
void call_wild() { ((void (*)())wild)(); never = 0; }
void trap() { __builtin_trap(); }
int divide() { static volatile int seven = 7; return seven / never; }
void call_abort() { abort(); }
void fail_assert() { assert(never); }
void throw_up() { game::explode(); }
void throw_in_library() { never = std::vector<int>().at(never); }
void break_noexcept() { game::promise(); }
int catch_own() { try { game::explode(); } catch (const std::exception &) { return 7; } return 0; }

void strlen_wild() { never = strlen(wild); }
void memcpy_wild() { static char to[4096]; memcpy(to, wild, sizeof to - never); never = to[0]; }
void format_wild() { char to[32]; snprintf(to, sizeof to, "%s %d", wild, never); never = to[0]; }
void atoi_wild() { never = atoi(wild); }
static int compare_wild(const void *, const void *) { return *wild; }
void sort_wild() { int two[2] = {2, 1}; qsort(two, 2, sizeof(int), compare_wild); }

int recurse(int depth) {
    volatile char room[256];
    room[0] = depth;
    return never ? 0 : recurse(depth + 1) + room[0];
}

int recurse_calling(void (*fn)()) {
    volatile char room[512];
    room[0] = 1;
    fn();
    return never ? 0 : recurse_calling(fn) + room[0];
}

void call_then_crash(void (*fn)()) { fn(); *wild = 1; }

__attribute__((noinline)) static void spill(char *to, size_t n) { while (n--) *(volatile char *)to++ = 0x5a; }
__attribute__((noinline)) static void overrun_own(size_t n) { char small[16]; spill(small, n); never = 0; }
void overrun(size_t n) { overrun_own(n); never = 0; }
void overrun_and_return(size_t n) { spill((char *)__builtin_frame_address(0) + 128, n); never = 0; }

void print_wild() { printf("%s %d", wild, never); }
void free_twice() { void *volatile p = malloc(40); free(p); free(p); }
static void *crash_thread(void *) { *wild = 1; return 0; }
void crash_on_own_thread() { pthread_t t; pthread_create(&t, 0, crash_thread, 0); pthread_join(t, 0); }
}
