#include <stdint.h>
#include <string.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { UNTRIED = -2 };

#define EXPECT(condition) if (!(condition)) return __LINE__

/* text must read the same after more calls, the ends of frames and a collection. */
#define HOLDS(text, call, calls, frames) { \
    const char *held = text; \
    char copy[64]; \
    strcpy(copy, held); \
    for (int again = 0; again < calls; again++) call; \
    api->churn(frames); \
    EXPECT(*copy && strcmp(held, copy) == 0); \
}

static const char *const texts[] = {"a", "b", "c", NULL};
static volatile uint64_t beyond_32_bits = 1ull << 32;
static _Alignas(16) char pool[1 << 22];
static size_t used;

static void *room(size_t size) {
    void *p = memset(pool + used, 7, size);
    used += (size + 15) / 16 * 16;
    return p;
}

static inline void *list_of(void *one) {
    void **list = room(2 * sizeof one);
    list[0] = one, list[1] = NULL;
    return list;
}
