#pragma once

#include <stdint.h>

enum { ABIKIT_MAX_ARGS = 16, ABIKIT_MAX_WORDS = 80 };

typedef struct {
    uint16_t floats;
    uint8_t params, returns; /* returns is a cabi.Returns */
} abikit_shape;

typedef struct {
    uint64_t words[ABIKIT_MAX_ARGS];
} abikit_args;

/* As cabi.Frame. */
typedef struct {
    uint64_t words[ABIKIT_MAX_WORDS], room, room_size, ints[2], floats[4];
} abikit_frame;

/* C fixes a function's registers when it is compiled, so there is a pool of
 * thunks for each kind of signature. Kind 0 has the large pool that comes first,
 * and leaves its small one empty. */
enum { ABIKIT_COMMON_POOL = 1024 };
#ifdef _WIN32
enum { ABIKIT_KINDS = 32, ABIKIT_OTHER_POOL = 64 };
#else
enum { ABIKIT_KINDS = 6, ABIKIT_OTHER_POOL = 256 };
#endif
enum { ABIKIT_THUNKS = ABIKIT_COMMON_POOL + ABIKIT_KINDS * ABIKIT_OTHER_POOL };

#ifndef _WIN32
#pragma GCC visibility push(hidden)
#endif

/* Returns the pool that suits shape. */
int abikit_kind(abikit_shape shape);

/* Gives a thunk its signature and returns its address, or 0 past the end of a short pool. */
uintptr_t abikit_arm(int thunk, abikit_shape shape);

/* Returns a number that no other running thread has. */
uintptr_t abikit_thread(void);

/* Passes what to the host, if that listens for recovered panics. */
void abikit_report_caught(const char *what);

uint64_t abikit_call(uintptr_t fn, abikit_shape shape, abikit_args args);

/* Calls a function with structs by value, of which shape is the lowered form. */
void abikit_call_frame(uintptr_t fn, abikit_shape shape, uintptr_t frame);

#ifndef _WIN32
#pragma GCC visibility pop
#endif
