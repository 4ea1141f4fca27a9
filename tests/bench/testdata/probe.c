#include "probe.h"

static int32_t add(int32_t a, int32_t b) { return a + b; }
static double scale(double x, float by) { return x * by; }
static void copy(const float *from, float *to, uint32_t n) { to[n - 1] = from[n - 1]; }
static int32_t first(const char *text) { return *text; }
static probe_point flip(probe_point p) { return (probe_point){p.y, p.x}; }

static struct probe_unit { uint32_t frames; } only;
static probe_unit *make(void) { return &only; }
static void run(probe_unit *unit, uint32_t frames) { unit->frames = frames; }
static void drop(probe_unit *unit) {}

static const probe_calls calls = {add, scale, copy, first, flip, make, run, drop};

__attribute__((visibility("default"))) const probe_calls *probe_describe(void) { return &calls; }
