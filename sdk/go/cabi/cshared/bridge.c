//go:build cgo && ((linux && (amd64 || arm64)) || (windows && amd64))

/* Calls and thunks for any signature, without assembly: each side declares the
 * function as taking every argument register, and picks out those it needs. */

#include "bridge.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "_cgo_export.h"

typedef uint64_t word;

static inline word bits(double d) { word w; memcpy(&w, &d, sizeof w); return w; }
static inline double real(word w) { double d; memcpy(&d, &w, sizeof d); return d; }
static inline int is_float(abikit_shape shape, int param) { return param < ABIKIT_MAX_ARGS && shape.floats >> param & 1; }

uintptr_t abikit_thread(void) { return (uintptr_t)&errno; }

static void (*report_caught)(const char *where, const char *what);

/* A host built with abikit calls this before any entry point. */
#ifdef _WIN32
__declspec(dllexport)
#endif
void abikit_on_caught(void (*report)(const char *where, const char *what)) { report_caught = report; }

void abikit_report_caught(const char *what) {
    if (report_caught) report_caught(NULL, what);
}

static abikit_shape shapes[ABIKIT_THUNKS];

/* Each repeats EACH(number, ...) with more hexadecimal digits appended to n. */
#define TIMES_16(EACH, n, ...) \
    EACH(n##0, __VA_ARGS__) EACH(n##1, __VA_ARGS__) EACH(n##2, __VA_ARGS__) EACH(n##3, __VA_ARGS__) \
    EACH(n##4, __VA_ARGS__) EACH(n##5, __VA_ARGS__) EACH(n##6, __VA_ARGS__) EACH(n##7, __VA_ARGS__) \
    EACH(n##8, __VA_ARGS__) EACH(n##9, __VA_ARGS__) EACH(n##a, __VA_ARGS__) EACH(n##b, __VA_ARGS__) \
    EACH(n##c, __VA_ARGS__) EACH(n##d, __VA_ARGS__) EACH(n##e, __VA_ARGS__) EACH(n##f, __VA_ARGS__)
#define TIMES_64(EACH, n, a, b, c, d, ...) \
    TIMES_16(EACH, n##a, __VA_ARGS__) TIMES_16(EACH, n##b, __VA_ARGS__) \
    TIMES_16(EACH, n##c, __VA_ARGS__) TIMES_16(EACH, n##d, __VA_ARGS__)
#define TIMES_256(EACH, n, ...) \
    TIMES_64(EACH, n, 0, 1, 2, 3, __VA_ARGS__) TIMES_64(EACH, n, 4, 5, 6, 7, __VA_ARGS__) \
    TIMES_64(EACH, n, 8, 9, a, b, __VA_ARGS__) TIMES_64(EACH, n, c, d, e, f, __VA_ARGS__)
#define COMMON_POOL(EACH, ...) \
    TIMES_256(EACH, 0x0, __VA_ARGS__) TIMES_256(EACH, 0x1, __VA_ARGS__) \
    TIMES_256(EACH, 0x2, __VA_ARGS__) TIMES_256(EACH, 0x3, __VA_ARGS__)

/* I and F are the two types that a register can have. */
#define TYPE_I word
#define TYPE_F double
#define TO_I(w) (w)
#define TO_F(w) real(w)
#define FROM_I(v) (v)
#define FROM_F(v) bits(v)

#ifdef _WIN32

/* The first four parameters each have one register, of their own type. A kind's
 * bits say which are floats, and its fifth bit whether the result is. */
int abikit_kind(abikit_shape shape) { return (shape.floats & 15) | shape.returns << 4; }

/* These append octal digits, which suit 32 kinds with 64 thunks each. */
#define EIGHT_KINDS(EACH, n, D, R) \
    EACH(n##0, I, I, I, D, R) EACH(n##1, F, I, I, D, R) EACH(n##2, I, F, I, D, R) EACH(n##3, F, F, I, D, R) \
    EACH(n##4, I, I, F, D, R) EACH(n##5, F, I, F, D, R) EACH(n##6, I, F, F, D, R) EACH(n##7, F, F, F, D, R)
#define EACH_KIND(EACH, a, b, c, d) \
    EIGHT_KINDS(EACH, a, I, I) EIGHT_KINDS(EACH, b, F, I) EIGHT_KINDS(EACH, c, I, F) EIGHT_KINDS(EACH, d, F, F)
#define TIMES_8(EACH, n, ...) \
    EACH(n##0, __VA_ARGS__) EACH(n##1, __VA_ARGS__) EACH(n##2, __VA_ARGS__) EACH(n##3, __VA_ARGS__) \
    EACH(n##4, __VA_ARGS__) EACH(n##5, __VA_ARGS__) EACH(n##6, __VA_ARGS__) EACH(n##7, __VA_ARGS__)
#define KIND_POOL(EACH, n, ...) \
    TIMES_8(EACH, n##0, __VA_ARGS__) TIMES_8(EACH, n##1, __VA_ARGS__) TIMES_8(EACH, n##2, __VA_ARGS__) \
    TIMES_8(EACH, n##3, __VA_ARGS__) TIMES_8(EACH, n##4, __VA_ARGS__) TIMES_8(EACH, n##5, __VA_ARGS__) \
    TIMES_8(EACH, n##6, __VA_ARGS__) TIMES_8(EACH, n##7, __VA_ARGS__)

uint64_t abikit_call(uintptr_t fn, abikit_shape shape, abikit_args args) {
    const word *w = args.words;
#define CALL(kind, A, B, C, D, R) \
    case kind: \
        return FROM_##R(((TYPE_##R(*)(TYPE_##A, TYPE_##B, TYPE_##C, TYPE_##D, ...))fn)( \
            TO_##A(w[0]), TO_##B(w[1]), TO_##C(w[2]), TO_##D(w[3]), \
            w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], w[15]));
    switch (abikit_kind(shape)) {
        EACH_KIND(CALL, 00, 01, 02, 03)
    }
    return 0;
}

/* A struct takes one word here, so a lowered call is like any other. */
void abikit_call_frame(uintptr_t fn, abikit_shape shape, uintptr_t at) {
    abikit_frame *frame = (abikit_frame *)at;
    abikit_args args;
    memcpy(&args, frame->words, sizeof args);
    frame->ints[0] = frame->floats[0] = abikit_call(fn, shape, args);
}

__attribute__((noinline)) static word receive(word a, word b, word c, word d, int thunk, va_list *stack) {
    abikit_frame frame;
    memcpy(frame.words, (word[]){a, b, c, d}, 4 * sizeof a);
    for (int i = 4; i < shapes[thunk].params; i++) frame.words[i] = va_arg(*stack, word);
    return abikitServe(thunk, &frame);
}

#define THUNK(number, A, B, C, D, R) \
    static TYPE_##R thunk_##number(TYPE_##A a, TYPE_##B b, TYPE_##C c, TYPE_##D d, ...) { \
        va_list stack; \
        va_start(stack, d); \
        word result = receive(FROM_##A(a), FROM_##B(b), FROM_##C(c), FROM_##D(d), number, &stack); \
        va_end(stack); \
        return TO_##R(result); \
    }

#define THUNK_POOL(n, ...) KIND_POOL(THUNK, n, __VA_ARGS__)
#define ADDRESS_POOL(n, ...) KIND_POOL(ADDRESS, n, __VA_ARGS__)
#define ALL(EACH) COMMON_POOL(EACH, I, I, I, I, I) EACH_KIND(EACH##_POOL, 02, 03, 04, 05)

#else

#ifdef __aarch64__
enum { INT_COUNT = 8 };
#define INT_REGISTERS(EACH) EACH(0), EACH(1), EACH(2), EACH(3), EACH(4), EACH(5), EACH(6), EACH(7)
#else
enum { INT_COUNT = 6 };
#define INT_REGISTERS(EACH) EACH(0), EACH(1), EACH(2), EACH(3), EACH(4), EACH(5)
#endif
enum { FLOAT_COUNT = 8 };
#define FLOAT_REGISTERS(EACH) EACH(0), EACH(1), EACH(2), EACH(3), EACH(4), EACH(5), EACH(6), EACH(7)

#define INT_NAME(n) i##n
#define FLOAT_NAME(n) f##n
#define INT_PARAM(n) word i##n
#define FLOAT_PARAM(n) double f##n
#define INT_ITEM(n) r.ints[n]
#define FLOAT_ITEM(n) r.floats[n]
#define REGISTERS(FORM) INT_REGISTERS(INT_##FORM), FLOAT_REGISTERS(FLOAT_##FORM)

/* Integers and floats each fill their own registers and then share the stack,
 * so only the result tells two kinds apart. */
int abikit_kind(abikit_shape shape) { return shape.returns; }

/* These types of result fill the registers of each kind after I and F. */
enum { IN_INT, IN_FLOAT, IN_INTS, IN_FLOATS, IN_BOTH, IN_ROOM };
typedef struct { word r[2]; } TYPE_INTS;
typedef struct { word i; double f; } TYPE_BOTH;
typedef struct { word r[ABIKIT_MAX_WORDS]; } TYPE_ROOM;
#ifdef __aarch64__
typedef struct { double r[4]; } TYPE_FLOATS;
#else
typedef struct { double r[2]; } TYPE_FLOATS;
#endif

typedef struct {
    word ints[INT_COUNT];
    double floats[FLOAT_COUNT];
} registers;

static inline registers place(abikit_shape shape, const word *words, word *stack) {
    registers r = {0};
    for (int p = 0, i = 0, f = 0; p < shape.params; p++) {
        if (is_float(shape, p) && f < FLOAT_COUNT) r.floats[f++] = real(words[p]);
        else if (!is_float(shape, p) && i < INT_COUNT) r.ints[i++] = words[p];
        else *stack++ = words[p];
    }
    return r;
}

#define CALL(R, ...) ((TYPE_##R(*)(REGISTERS(PARAM), ...))fn)(REGISTERS(ITEM) __VA_ARGS__)

uint64_t abikit_call(uintptr_t fn, abikit_shape shape, abikit_args args) {
    word s[10] = {0};
    registers r = place(shape, args.words, s);
#define FEW , s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9]
    return shape.returns ? bits(CALL(F, FEW)) : CALL(I, FEW);
}

void abikit_call_frame(uintptr_t fn, abikit_shape shape, uintptr_t at) {
    abikit_frame *frame = (abikit_frame *)at;
    word s[ABIKIT_MAX_WORDS] = {0};
    registers r = place(shape, frame->words, s);
#define STACK_WORD(n, ...) , s[n]
#define MANY TIMES_64(STACK_WORD, 0x, 0, 1, 2, 3, )
    if (shape.returns == IN_INT || shape.returns == IN_INTS) {
        TYPE_INTS result = CALL(INTS, MANY);
        memcpy(frame->ints, &result, sizeof result);
    } else if (shape.returns == IN_BOTH) {
        TYPE_BOTH result = CALL(BOTH, MANY);
        frame->ints[0] = result.i;
        frame->floats[0] = bits(result.f);
    } else if (shape.returns == IN_ROOM) {
        TYPE_ROOM result = CALL(ROOM, MANY);
        memcpy((void *)frame->room, &result, frame->room_size);
    } else {
        TYPE_FLOATS result = CALL(FLOATS, MANY);
        memcpy(frame->floats, &result, sizeof result);
    }
}

__attribute__((noinline)) static word receive(REGISTERS(PARAM), int thunk, va_list *stack, abikit_frame *frame) {
    const word ints[] = {INT_REGISTERS(INT_NAME)};
    const double floats[] = {FLOAT_REGISTERS(FLOAT_NAME)};
    abikit_shape shape = shapes[thunk];
    for (int p = 0, i = 0, f = 0; p < shape.params; p++) {
        if (is_float(shape, p) && f < FLOAT_COUNT) frame->words[p] = bits(floats[f++]);
        else if (!is_float(shape, p) && i < INT_COUNT) frame->words[p] = ints[i++];
        else frame->words[p] = va_arg(*stack, word);
    }
    return abikitServe(thunk, frame);
}

#define TO_INTS(w) (TYPE_INTS){{w, frame.ints[1]}}
#define TO_BOTH(w) (TYPE_BOTH){w, real(frame.floats[0])}
#define TO_FLOATS(w) ((void)w, floats_of(&frame))

static TYPE_FLOATS floats_of(const abikit_frame *frame) {
    TYPE_FLOATS result;
    memcpy(&result, frame->floats, sizeof result);
    return result;
}

/* C cannot name the caller's room for a large result, but "return f()" hands it on to f.
 * The room may be no larger than the result, so there is an f for each size. */
#ifdef __aarch64__
#define EACH_SIZE(EACH) TIMES_256(EACH, 0x0, ) TIMES_256(EACH, 0x1, )
#define WRITER(last, ...) \
    typedef struct { unsigned char bytes[last + 1]; } sized_##last; \
    static sized_##last write_##last(const sized_##last *result) { return *result; }
#define WRITER_ADDRESS(last, ...) (void (*)(void))write_##last,
#define OWN_ROOM TYPE_ROOM room; frame.room = (uintptr_t)&room; frame.room_size = 1
#define TO_ROOM(w) ((TYPE_ROOM(*)(const void *))writers[frame.room_size - 1])(((void)w, &room))
#define LAST_POOL(EACH) STRUCT_POOL(EACH, 0x9, ROOM, OWN_ROOM)
#else
#define LAST_POOL(EACH) STRUCT_POOL(EACH, 0x8, BOTH, )
#endif

/* Stack arguments are variadic so that the compiler touches none that the caller did not pass. */
#define THUNK(number, R, FIRST) \
    static TYPE_##R thunk_##number(REGISTERS(PARAM), ...) { \
        abikit_frame frame; \
        FIRST; \
        va_list stack; \
        va_start(stack, f7); \
        word result = receive(REGISTERS(NAME), number, &stack, &frame); \
        va_end(stack); \
        return TO_##R(result); \
    }

/* Few functions return a struct, so only the start of those pools is filled. */
#define STRUCT_POOL(EACH, n, ...) TIMES_64(EACH, n, 0, 1, 2, 3, __VA_ARGS__)
#define ALL(EACH) \
    COMMON_POOL(EACH, I, ) TIMES_256(EACH, 0x5, F, ) STRUCT_POOL(EACH, 0x6, INTS, ) STRUCT_POOL(EACH, 0x7, FLOATS, ) LAST_POOL(EACH)

#endif

/* Optimising this many functions would take seconds and gain nothing. */
#ifdef __clang__
#pragma clang optimize off
#else
#pragma GCC optimize("O0")
#endif

#ifdef EACH_SIZE
EACH_SIZE(WRITER)
static void (*const writers[])(void) = {EACH_SIZE(WRITER_ADDRESS)};
#endif

ALL(THUNK)

#define ADDRESS(number, ...) [number] = (void (*)(void))thunk_##number,
static void (*const thunks[ABIKIT_THUNKS])(void) = {ALL(ADDRESS)};

uintptr_t abikit_arm(int thunk, abikit_shape shape) {
    shapes[thunk] = shape;
    return (uintptr_t)thunks[thunk];
}
