/* C that is easy to misread. The tests have GCC check all that is read from it. */
#ifndef TRICKY_H
#define TRICKY_H
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CAT_(a, b) a##b
#define CAT(a, b) CAT_(a, b)
#define TEXT_(x) #x
#define TEXT(x) TEXT_(x)
#define COUNT_(a, b, c, n, ...) n
#define COUNT(...) COUNT_(__VA_ARGS__, 3, 2, 1, 0)
#define GNU_COMMA(first, rest...) COUNT(first, ##rest)
#define OPTIONAL(first, ...) COUNT(first __VA_OPT__(,) __VA_ARGS__)
#define LATER COUNT
#define HAS(p, m) ((p)->size >= offsetof(__typeof__(*(p)), m) + sizeof((p)->m))
#define PACKED(decl) _Pragma("pack(push, 1)") decl; _Pragma("pack(pop)")
#define KINDS(X) X(RED) X(GREEN) X(BLUE)
#define KIND(name) CAT(KIND_, name),

#define PASTED CAT(0x, CAT(1, f))
#define PASTED_EMPTY CAT(, 7)
#define SPELLED TEXT(a  +  "b\n" PASTED)
#define ARITY (COUNT((1, 2), 3) * 100 + GNU_COMMA(1) * 10 + GNU_COMMA(1, 2))
#define ARITY_OPTIONAL (OPTIONAL(1) * 10 + OPTIONAL(1, 2, 3))
#define RESCANNED LATER(1, 2)
#define SPL\
ICED 12\
34
#define ALL_ONES (~0u)
#define ALL_LONG (~0UL)
#define HIGH_BIT (1u << 31)
#define ALL_INT (-7 / 2 + (3 | 1 << 8) % 5 - ~0 + (-8 >> 1) + (2 > 1 ? 010 : 0x10))
#define SIGN_BIT (1 << 31)
#define THROUGH_UNSIGNED (-1 < 0x80000000)
#define THROUGH_WIDE (4294967296 >> 32)
#define WIDE (UINT64_C(1) << 40)
#define HEX_IS_UNSIGNED 0x80000000
#define DECIMAL_IS_WIDE 2147483648
#define NARROWED ((uint8_t)0x1ff)
#define WRAPPED ((int8_t)200)
#define PLAIN_CHAR ((char)200)
#define HIGH_CHAR '\xff'
#define FOUR_CHARS 'abcd'
#define OCTAL 0755
#define BINARY 0b101
#define MIXED (-1 < 1u)
#define CHOSEN (sizeof(long) == 8 ? 64 : 32)
#define TRUNCATED ((int)-2.9)
#define THIRD (1.0f / 3)
#define TENTH 0.1f
#define HALF (1 / 2.0)
#define LOWEST INT64_MIN
#define LONGEST ULONG_MAX
#define ESCAPES "tab\t\101\x41\"é"

#if -1 < 0u || 'a' != 97 || (1 ? 0 : 1 / 0) || !defined CAT || 0x10 >> 4 != 1 || 7 % 4 * 2 != 6 || UNDEFINED
#define BRANCH 1
#elif defined(_WIN32)
#define BRANCH 2
#elif __has_include(<stdint.h>) && !__has_include("absent.h") && (0 && 1 / 0) == 0
#define BRANCH 3
#else
#error it's never reached
#endif

enum kind { KINDS(KIND) KIND_COUNT };
enum { NEGATIVE = -2, AFTER_NEGATIVE, SHIFTED = 1 << 4 | KIND_BLUE };
typedef enum { BIG = 0x80000000, BIGGER } big;
typedef enum { HUGE_ONE = 1ULL << 40, HUGE_TWO } huge;

typedef struct node node;
struct node {
    node *next, **all, *const fixed;
    const volatile int flags[2][3];
    char name[KIND_COUNT + sizeof(int)];
    int (*(*factory)(void))[4];
    void (*handlers[2])(int, char *, void (*)(void), int[], ...);
    struct inner { bool on; long double precise; } inner;
    union { int i; struct { short lo, hi; }; };
    enum kind kind : 3;
    unsigned : 0;
    uint64_t wide : 40;
    char after_bits;
    big b;
    huge h;
    va_list args;
    __typeof__(long) l;
    char tail[];
};

PACKED(struct by_operator { char c; int i; })
struct __attribute__((packed)) before { char c; int i; short s __attribute__((aligned(2))); };
typedef struct { char c; double d; } __attribute__((__packed__, aligned(4))) after;
struct some { char a; int b __attribute__((packed)); int c; char d; _Alignas(long long) char e, f; __attribute__((aligned)) char g; };
struct nested { char a; struct { char b; int c; } __attribute__((packed)) d; char e; int f; };
#pragma pack(push, outer, 2)
#pragma pack(push, 1)
#pragma pack(pop)
struct by_pragma { char c; int64_t i; };
#pragma pack(pop, outer)
struct unpacked { char c; int64_t i; };

enum { SIZE_BY_OPERATOR = sizeof(struct by_operator) };
enum { SIZE_BEFORE = sizeof(struct before) };
enum { SIZE_AFTER = sizeof(after) };
enum { SIZE_SOME = sizeof(struct some) };
enum { SIZE_BY_PRAGMA = sizeof(struct by_pragma) };
enum { SIZE_NODE = sizeof(node) };
enum { OFFSET_INNER = offsetof(node, inner) };

_Static_assert(sizeof(struct by_operator) == 5, "packed");

extern const char *const names[];
void (*on_signal(int number, void (*handler)(int)))(int);
typedef void (*fatal)(char *restrict *) __attribute__((__noreturn__));
int(parenthesized)(node *);
__attribute__((visibility("default"))) int printf_like(const char *, ...) __attribute__((format(printf, 1, 2)));

static inline int first_flag(const node *n) { return n ? n->flags[0][0] : (struct { int i; }){0}.i; }

#ifdef __cplusplus
}
#endif
#endif
