/* A sco plugin: one typed command and one event. */
#include <sco_api.h>
#include <stdio.h>

static const sco_api *api;
static sco_plugin *self;

static sco_result wave(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size) {
    (void)nargs, (void)ctx; /* the host has checked the arguments against the definitions */
    snprintf(reply, reply_size, "o/ %s", args[0].v.s);
    return SCO_OK;
}

static void on_ready(const char *event, const void *data, void *ctx) {
    (void)event, (void)data, (void)ctx;
    api->log(self, SCO_LOG_INFO, "the game is ready");
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, 1, 0, "greeter", "1.0.0", ""};
    return &info;
}

SCO_EXPORT sco_result sco_plugin_load(const sco_api *table, sco_plugin *handle) {
    static const sco_arg_def who = {.name = "who", .type = SCO_ARG_STRING, .help = "whom to wave at"};
    const sco_command command = {
        .size = sizeof command,
        .name = "greeter.wave",
        .title = "Wave",
        .args = &who,
        .nargs = 1,
        .arg_def_size = sizeof who,
        .fn = wave,
    };
    api = table;
    self = handle;
    sco_result result = api->register_command(self, &command);
    return result != SCO_OK ? result : api->subscribe(self, "game.ready", on_ready, NULL);
}

SCO_EXPORT void sco_plugin_unload(void) {}
