#include <desk.h>
#include <stdio.h>

static const desk_api *api;
static desk_handle handle;

static int cue(void *user, const desk_value *value, const char *const *words, int n) {
    api->echo(api->self, value, words, n);
    return *(int *)user;
}

static void task(void *user) { api->say(api->self, user ? "destroyed" : "posted", DESK_RED | DESK_DIM, 0.1); }

DESK_EXPORT int desk_load(const desk_api *table) {
    static int seven = 7;
    api = table;
    handle = api->on_cue(api->self, cue, task, &seven);
    return !api->post(api->self, task, NULL);
}

DESK_EXPORT void desk_ask(uint32_t room) {
    char buffer[16];
    size_t size = room;
    desk_value value = {sizeof value};
    api->name(api->self, buffer, room);
    api->read(api->self, buffer, &size);
    api->get(api->self, &value);
}

DESK_EXPORT double desk_aim(void) {
    desk_spot to = api->aim(api->self, (desk_spot){1.5, -2}, 3);
    return to.x + to.lamp;
}

DESK_EXPORT void desk_cancel(void) { api->cancel(api->self, handle); }

DESK_EXPORT void desk_lamps(void) {
    desk_lamp *lamp = api->lamp_new(api->self);
    api->lamp_free(lamp);
    api->lamp_free(lamp);
}

DESK_EXPORT void desk_poke(void *anything) { (*(void (**)(void))anything)(); }

DESK_EXPORT const char *desk_scalars(int8_t small, bool yes, uint32_t flags, float real) {
    static char text[64];
    snprintf(text, sizeof text, "%d %d %u %g", small, yes, flags, real);
    return text;
}
