#include <abikit/lumen.hpp>

static abikit::Lumen desk;

LUMEN_EXPORT const lumen_about *lumen_describe() {
    static const lumen_about about = {sizeof about, LUMEN_VERSION, "a fader in C++"};
    return &about;
}

LUMEN_EXPORT int lumen_attach(const lumen_desk *table, lumen_plugin *self) {
    return desk.load(table, self, [] {
        desk.on_cue([level = 1.0f](int32_t) mutable { desk.set_level("wash", level /= 2); });
    });
}

LUMEN_EXPORT void lumen_detach() { desk.unload(); }
