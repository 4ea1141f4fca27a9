#include <abikit/desk.hpp>

static abikit::Desk host;

struct Own : std::exception {
    const char *what() const noexcept override { return "its own kind"; }
};

DESK_EXPORT const desk_info *desk_describe() {
    static const desk_info info = {sizeof info, 0x10000};
    return &info;
}

DESK_EXPORT int desk_start(const desk_api *api) {
    if (THROWS) throw Own();
    return host.load(api, [] {
        const std::shared_ptr<void> token(nullptr, [](void *) { host.say("freed"); });
        host.on_cue([token](const abikit::Desk::Cue &cue) { return cue.number ? cue.number : throw Own(); });
    });
}

DESK_EXPORT void desk_stop() {}
DESK_EXPORT void desk_later(desk_end_fn, void *) { host.unload(); }
