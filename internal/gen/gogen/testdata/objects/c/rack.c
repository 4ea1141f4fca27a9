/* A Rack plugin. plugin/rack.go is the same in Go. */
#include <rack.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct unit {
    const rack_feature *const *features; /* It reads them again at each run. */
    float *ports[2];
} unit;

static uint32_t map(const unit *u, const char *name) {
    for (const rack_feature *const *f = u->features; *f; f++) {
        const rack_map *m = (*f)->data;
        if (strcmp((*f)->id, RACK_MAP_ID) == 0) return m->map(m->handle, name);
    }
    return 0;
}

static rack_unit instantiate(const rack_descriptor *descriptor, double rate, const rack_feature *const *features) {
    unit made = {features, {NULL, NULL}};
    return rate == 48000 && map(&made, descriptor->label) ? memcpy(malloc(sizeof made), &made, sizeof made) : NULL;
}

static void connect_port(rack_unit u, uint32_t port, float *data) { ((unit *)u)->ports[port] = data; }
static void activate(rack_unit u) { map(u, "activate"); }
static void deactivate(rack_unit u) { map(u, "deactivate"); }

static void run(rack_unit handle, uint32_t frames) {
    unit *u = handle;
    for (uint32_t i = 0; i < frames; i++) u->ports[1][i] = u->ports[0][i] + (float)map(u, "");
}

static void cleanup(rack_unit u) {
    map(u, "cleanup");
    free(u);
}

static char *save(rack_unit u) {
    char *text = malloc(32);
    sprintf(text, "%g", ((unit *)u)->ports[1][0]);
    return text;
}

static const void *extension(const char *id) {
    static const rack_state state = {save};
    return strcmp(id, RACK_STATE_ID) == 0 ? &state : NULL;
}

RACK_EXPORT const rack_descriptor *rack_describe(uint32_t index) {
    static const int kinds[] = {1, 2};
    static const char *const names[] = {"in", "out"};
    static const rack_descriptor all[] = {
        {"full", 2, kinds, names, instantiate, connect_port, NULL, activate, run, deactivate, cleanup, extension},
        {"plain", 2, kinds, names, instantiate, connect_port, NULL, NULL, run, NULL, cleanup, NULL},
    };
    return index < 2 ? &all[index] : NULL;
}

struct rack_filter {
    unsigned pixels;
};

static int started;
RACK_EXPORT int rack_init(void) { return started = 1; }
RACK_EXPORT void rack_deinit(void) { started = 0; }
RACK_EXPORT void rack_filter_delete(rack_filter *filter) { free(filter); }

RACK_EXPORT rack_filter *rack_filter_new(unsigned width, unsigned height) {
    return started ? memcpy(malloc(sizeof(rack_filter)), &(rack_filter){width * height}, sizeof(rack_filter)) : NULL;
}

RACK_EXPORT void rack_filter_apply(rack_filter *filter, const uint32_t *source, uint32_t *result) {
    for (unsigned i = 0; i < filter->pixels; i++) result[i] = ~source[i];
}
