/* A plugin that aborts if its host breaks the order of calls. */
#include <assert.h>
#include <rack.h>
#include <stdlib.h>
#include <string.h>

typedef struct { float *ports[2]; int active; } unit;
struct rack_filter { unsigned pixels; rack_color color; };
static int alive;

static rack_unit instantiate(const rack_descriptor *d, double rate, const rack_feature *const *features) {
    const rack_map *map = features[0]->data;
    assert(d->port_count == 2 && rate >= 8000 && strcmp(features[0]->id, RACK_MAP_ID) == 0 && !features[1]);
    map->map(map->handle, "gain");
    alive++;
    return calloc(1, sizeof(unit));
}
static void connect(rack_unit u, uint32_t port, float *data) { ((unit *)u)->ports[port] = data; }
static void activate(rack_unit u) { assert(!((unit *)u)->active++); }
static void deactivate(rack_unit u) { assert(((unit *)u)->active--); }
static void run(rack_unit handle, uint32_t frames) {
    unit *u = handle;
    assert(u->active);
    while (frames--) u->ports[1][frames] = 2 * u->ports[0][frames];
}
static void cleanup(rack_unit u) { assert(!((unit *)u)->active); free(u); alive--; }
static char *save(rack_unit u) { return strdup(((unit *)u)->active ? "active" : "idle"); }
static const void *extension(const char *id) {
    static const rack_state state = {save};
    return strcmp(id, RACK_STATE_ID) == 0 ? &state : NULL;
}

RACK_EXPORT int rack_init(void) { return 1; }
RACK_EXPORT void rack_deinit(void) { assert(!alive); }
RACK_EXPORT const rack_descriptor *rack_describe(uint32_t index) {
    static const int kinds[] = {0, 1};
    static const char *const names[] = {"in", "out"};
    static const rack_descriptor d = {"twice", 2, kinds, names, instantiate, connect, NULL, activate, run, deactivate, cleanup, extension};
    return index ? NULL : &d;
}
RACK_EXPORT void rack_free(void *memory) { free(memory); alive--; }
RACK_EXPORT rack_filter *rack_filter_new(unsigned width, unsigned height) {
    rack_filter *f = calloc(1, sizeof *f);
    f->pixels = width * height;
    alive++;
    return f;
}
RACK_EXPORT void rack_filter_delete(rack_filter *f) { free(f); alive--; }
RACK_EXPORT void rack_filter_set(rack_filter *f, const void *value, int setting) { assert(setting == 5); f->color = *(const rack_color *)value; }
RACK_EXPORT void rack_filter_get(rack_filter *f, void *value, int setting) { assert(setting == 5); *(rack_color *)value = f->color; }
RACK_EXPORT void rack_filter_apply(rack_filter *f, const uint32_t *source, uint32_t *result) {
    for (unsigned i = 0; i < f->pixels; i++) result[i] = source[i] + 1;
}
RACK_EXPORT int rack_filter_name(rack_filter *f, char **name) { (void)f; alive++; *name = strdup("plus"); return 0; }
RACK_EXPORT void rack_mix(const float *const *inputs, int count, float *sum, int frames) {
    while (count--)
        for (int i = 0; i < frames; i++) sum[i] += inputs[count][i];
}
RACK_EXPORT rack_point rack_middle(rack_box box, rack_color tint) {
    return (rack_point){box.corner.x + box.width / 2, box.corner.y + tint.b};
}
