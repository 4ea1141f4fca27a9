#include <rack.h>
#include <stdlib.h>
#include <string.h>

struct rack_filter { size_t pixels; double level; };
struct unit { float *port; uint32_t id; };
static int live; /* allocations */

static void *make(size_t size) { return live++, calloc(1, size); }
RACK_EXPORT void rack_free(void *memory) { live--, free(memory); }
RACK_EXPORT int rack_live(void) { return live; }

static rack_unit instantiate(const rack_descriptor *descriptor, double rate, const rack_feature *const *features) {
    struct unit *unit = rate > 0 && descriptor->port_count == 1 ? make(sizeof *unit) : NULL;
    const rack_map *map = features[0] && !features[1] ? features[0]->data : NULL;
    if (unit) unit->id = map->map(map->handle, "four") + map->map(&live, "foreign");
    return unit;
}
static void connect(rack_unit unit, uint32_t port, float *data) { ((struct unit *)unit)->port = data + port; }
static void run(rack_unit unit, uint32_t frames) { *((struct unit *)unit)->port = (float)(frames * ((struct unit *)unit)->id); }
static char *save(rack_unit unit) { return unit ? strcpy(malloc(6), "saved") : NULL; }
static const void *extension(const char *id) {
    static const rack_state state = {save};
    return strcmp(id, RACK_STATE_ID) == 0 ? &state : NULL;
}

RACK_EXPORT const rack_descriptor *rack_describe(uint32_t index) {
    static const int kinds[] = {3};
    static const char *const names[] = {"out"};
    static const rack_descriptor one = {"one", 1, kinds, names, instantiate, connect, NULL, NULL, run, NULL, rack_free, extension};
    return index == 0 ? &one : NULL;
}

RACK_EXPORT int rack_init(void) { return 1; }
RACK_EXPORT void rack_deinit(void) {}
RACK_EXPORT void rack_filter_delete(rack_filter *filter) { rack_free(filter); }
RACK_EXPORT void rack_filter_set(rack_filter *filter, const void *value, int setting) { filter->level = *(const double *)value + setting; }
RACK_EXPORT void rack_filter_get(rack_filter *filter, void *value, int setting) { *(double *)value = filter->level + setting; }
RACK_EXPORT int rack_filter_name(rack_filter *filter, char **name) { return *name = strcpy(make(5), "blur"), !filter; }
RACK_EXPORT uint32_t rack_checksum(const void *pixels, int w, int h) { return ((const unsigned char *)pixels)[w * h * 4 - 1]; }

RACK_EXPORT rack_filter *rack_filter_new(unsigned width, unsigned height) {
    rack_filter *filter = make(sizeof *filter);
    filter->pixels = width * height;
    return filter;
}

RACK_EXPORT void rack_filter_apply(rack_filter *filter, const uint32_t *source, uint32_t *result) {
    memcpy(result, source, 4 * filter->pixels);
}

RACK_EXPORT void rack_mix(const float *const *inputs, int count, float *sum, int frames) {
    for (int i = 0; i < count * frames; i++) sum[i % frames] += inputs[i / frames][i % frames];
}

RACK_EXPORT rack_point rack_middle(rack_box box, rack_color tint) {
    return (rack_point){box.corner.x + box.width / 2, box.corner.y + tint.b};
}
