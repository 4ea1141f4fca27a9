#include <desk.h>
#include <signal.h>

static const desk_api *desk;

/* The cue's number says what to do. */
static int cue(void *user, const desk_cue *c) {
    switch (c->number) {
    case 1: return DESK_HAS(c, name) && DESK_HAS(desk, blackout) ? c->name[0] : *(int *)user;
    case 2: return desk->set(desk->self, "throw", 0);
    case 3: return desk->set(desk->self, "unload", 0) + desk->set(desk->self, "late", 0);
    default: return raise(SIGSEGV);
    }
}

__attribute__((destructor)) static void closed(void) {
    if (desk) desk->say(desk->self, "closed");
}

DESK_EXPORT const desk_info *desk_describe(void) {
    static const desk_info info = {sizeof info, NEEDS};
    return &info;
}

DESK_EXPORT int desk_start(const desk_api *api) {
    static int context = 42;
    desk = api;
    api->on_cue(api->self, cue, &context);
    api->say(api->self, "started on %x", api->version);
    return RESULT;
}

DESK_EXPORT void desk_stop(void) { desk->set(desk->self, "stopped", 0); }

DESK_EXPORT int desk_each(desk_cue_fn fn, desk_end_fn end, void *user) {
    const desk_cue first = {sizeof first, 1, "first"}, old = {DESK_CUE_SIZE_AT(0), 2, "unread"}, nameless = {sizeof nameless, 3, NULL};
    int sum = fn(user, &first);
    sum += fn(user, &old);
    sum += fn(user, &nameless);
    end(user);
    return sum;
}

DESK_EXPORT void desk_later(desk_end_fn fn, void *user) { fn(user), fn(user); }
