#include <lumen.h>

static const lumen_desk *desk;

static void on_cue(void *self, int32_t cue) { desk->set_level(self, "spot", (float)cue / 4); }

LUMEN_EXPORT const lumen_about *lumen_describe(void) {
    static const lumen_about about = {sizeof about, LUMEN_VERSION, "a dimmer in C"};
    return &about;
}

LUMEN_EXPORT int lumen_attach(const lumen_desk *table, lumen_plugin *self) {
    desk = table;
    desk->on_cue(self, on_cue, self);
    return 0;
}

LUMEN_EXPORT void lumen_detach(void) {}
