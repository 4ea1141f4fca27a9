#include <stdio.h>
#include <stdlib.h>

#include "kinds.h"

static int heard;
static void hear(void *user, int n) { *(int *)user += n; }
static void hear_end(void *user, int code) { *(int *)user += 100 * code; }

EXPORT kinds_info *kinds_describe(void) {
    static kinds_info info = {sizeof info, KINDS_VERSION};
    FILE *newer = fopen("newer", "r");
    if (newer) info.needs++, fclose(newer);
    return &info;
}

static const kinds_host *api;

EXPORT int kinds_start(const kinds_host *host) {
    api = host;
    const float xs[9] = {1, 2}, ys[9] = {3, 4};
    EXPECT(host->dot(xs, ys, 2) == 11 && host->dot(NULL, NULL, 0) == 0);
    EXPECT(host->dot(NULL, ys, 2) == -1 && host->dot(xs, NULL, 2) == -1 && host->dot(xs, ys, 9) == -1);
    host->watch(hear, hear_end, &heard);
    return 0;
}

EXPORT void kinds_run(const kinds_job *jobs, uint32_t n) {
    for (; n > 0; n--, jobs++) jobs->fn(jobs->user, 1);
}

EXPORT void kinds_say(const char *text) { heard += (int)strlen(text); }
EXPORT kinds_say_fn kinds_sayer(void) { return kinds_say; }

EXPORT int kinds_heard(void) { return heard; }

static float dot(const float *xs, const float *ys, uint32_t n) { return n ? *xs * *ys + dot(xs + 1, ys + 1, n - 1) : 0; }
static void watch(kinds_fn fn, kinds_end_fn end, void *user) { fn(user, 1), end(user, 2), end(user, 3), fn(user, 4); }

static struct { const char *text, *label; const int16_t *table; float *port; } held;

static void keep(const char *text, const int16_t *table, float *port, uint8_t n, const kinds_lamp *lamp) {
    held.text = text, held.table = table, held.port = port, held.label = lamp->label;
}

static int kept(const char *noise) {
    EXPECT(strcmp(held.text, "text") == 0 && strcmp(held.label, "label") == 0);
    EXPECT(held.table[0] == 1 && held.table[1] == 2);
    held.port[1] = 2 * held.port[0];
    return 0;
}

static void lamp(kinds_lamp *lamp) { lamp->label = (const char *)0x7000dead0000; }

static int word(char *text, uint8_t n) {
    strcpy(text, n == 8 ? "a long " : "?");
    return 11;
}

EXPORT const kinds_peer *kinds_peer_at(int wild) {
    static const kinds_peer peer = {(const char *)0x7000dead0000, dot, watch, keep, NULL, kept, lamp, word};
    return wild ? (const kinds_peer *)0x7000dead0000 : &peer;
}

EXPORT const kinds_event *kinds_relay(const kinds_event *event) { return api->pass(event); }
EXPORT kinds_grid kinds_turn(kinds_grid grid) { return grid.cells[63]++, api->turn(grid); }

EXPORT int kinds_split_wrongly(void) {
    kinds_pair good = api->split("a"), refused = api->split(NULL), panicked = api->split("");
    EXPECT(good.a == 1 && good.b == 'a' && refused.a == 0 && refused.b == 0 && panicked.a == 0 && panicked.b == 0);
    return 0;
}

EXPORT int kinds_last_pixel(int w, int h) {
    const uint8_t *pixels = api->paint(w, h);
    return pixels ? pixels[w * h - 1] : -1;
}

EXPORT void kinds_mix(const float *const *inputs, int count, float *sum, int frames) {
    for (int i = 0; i < frames; i++) sum[i] = inputs[0][i] + inputs[count - 1][i];
}

EXPORT int kinds_area(const float *pixels, int64_t w, int64_t h, const kinds_lamp *const *lamps) { return ++heard; }

EXPORT const int16_t *kinds_digits(int w, int h) { return memcpy(malloc(8), (int16_t[]){1, 2, 3, 4}, 8); }
EXPORT void kinds_drop(void *memory) { heard++, free(memset(memory, 0, 8)); }
