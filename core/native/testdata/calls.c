/* Well-behaved functions of many shapes. */
#include <pthread.h>
#include <stdint.h>

int64_t add(int64_t a, int64_t b) { return a + b; }
float halve(float x) { return x / 2; }

#define INTS int64_t a, int64_t b, int64_t c, int64_t d, int64_t e, int64_t f, int64_t g, int64_t h, \
    int64_t i, int64_t j, int64_t k, int64_t l, int64_t m, int64_t n, int64_t o, int64_t p
#define DOUBLES double a, double b, double c, double d, double e, double f, double g, double h, \
    double i, double j, double k, double l, double m, double n, double o, double p
#define MIXED int64_t a, double b, int64_t c, double d, double e, int64_t f, int64_t g, int64_t h, \
    int64_t i, double j, int64_t k, int64_t l, double m, int64_t n, int64_t o, double p
#define WEIGHED a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + \
    9 * i + 10 * j + 11 * k + 12 * l + 13 * m + 14 * n + 15 * o + 16 * p
#define ONE_TO_16 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16

double weigh_ints(INTS) { return WEIGHED; }
double weigh_doubles(DOUBLES) { return WEIGHED; }
double weigh_mixed(MIXED) { return WEIGHED; }
double send_ints(double (*fn)(INTS)) { return fn(ONE_TO_16); }
double send_doubles(double (*fn)(DOUBLES)) { return fn(ONE_TO_16); }
double send_mixed(double (*fn)(MIXED)) { return fn(ONE_TO_16); }

typedef int64_t (*step_fn)(int64_t);
int64_t apply(step_fn fn, int64_t n) { return fn(n); }

int64_t repeat(step_fn fn, int64_t times) {
    int64_t sum = 0;
    for (int64_t i = 0; i < times; i++) sum += fn(i);
    return sum;
}

/* Keeps more values across a call than there are registers that the callee must save. */
double hold_registers(step_fn fn, int64_t seed) {
    volatile int64_t s = seed;
    int64_t a = s, b = s + 1, c = s + 2, d = s + 3, e = s + 4, f = s + 5, g = s + 6, h = s + 7;
    double i = s + 8, j = s + 9, k = s + 10, l = s + 11, m = s + 12, n = s + 13, o = s + 14, p = s + 15;
    double q = s, r = s;
    __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h));
    for (int round = 0; round < seed; round++) {
        double zero = fn(0);
        i += zero, j += zero, k += zero, l += zero, m += zero, n += zero, o += zero, p += zero, q += zero, r += zero;
    }
    return WEIGHED + q - r;
}

struct job { step_fn fn; int64_t times, sum; };

static void *work(void *arg) {
    struct job *job = arg;
    job->sum = repeat(job->fn, job->times);
    return 0;
}

int64_t repeat_on_threads(step_fn fn, int64_t times, int64_t count) {
    pthread_t threads[8];
    struct job jobs[8];
    int64_t sum = 0;
    for (int i = 0; i < count; i++) {
        jobs[i] = (struct job){fn, times, 0};
        pthread_create(&threads[i], 0, work, &jobs[i]);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], 0);
        sum += jobs[i].sum;
    }
    return sum;
}

void count(int64_t *counter, int64_t by) { *counter += by; }
void count_last(double by, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e, int64_t f, int64_t g,
                int64_t h, int64_t *counter) {
    *counter += by + a + b + c + d + e + f + g + h;
}
