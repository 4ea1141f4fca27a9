#include "work.h"
#include <readyup/plugin_api.h>

static const ru_api *api;
static char name[] = "bench___"; /* each copy of the library gets its own */

static void tick(void *user, const ru_tick_info *info) { sink = 1; }
static void event(void *user, const ru_event *ev) { sink = 2; }
static void command(void *user, const ru_command_ctx *ctx) { sink = 3; }

static void *time_calls(void *unused) {
    ru_player player = {sizeof player};
    TIME("bare", bare_export(1))
    TIME("debug_enabled", api->debug_enabled(api->self))
    TIME("slot_for_steamid", api->slot_for_steamid(api->self, 7))
    TIME("get_player", api->get_player(api->self, 0, &player))
    TIME("config_get", api->config_get(api->self, "seconds", player.name, sizeof player.name))
    TIME("config_get_unset", api->config_get(api->self, "unset", player.name, sizeof player.name))
    TIME("get_interface", api->get_interface(api->self, "readyup.core.plugin_needs", 1))
    TIME("current_map", api->current_map(api->self))
    TIME("post", api->post_to_game_thread(api->self, task, NULL))
    return NULL;
}

/* time CALL ON_WORKER BASELINE */
static void run(void *user, const ru_command_ctx *ctx) {
    ru_logf(api, RU_LOG_INFO, "took %f", measure(ctx->argv[1], atoi(ctx->argv[2]), strtoull(ctx->argv[3], NULL, 10)));
}

static void listen(void *user, const ru_command_ctx *ctx) {
    for (int i = atoi(ctx->argv[1]); i > 0; i--) api->on_tick(api->self, tick, NULL);
}

const ru_plugin_info *readyup_plugin_info(void) {
    static const ru_plugin_info info = {sizeof info, READYUP_PLUGIN_API_VERSION, name};
    return &info;
}

int readyup_plugin_load(const ru_api *table, uint32_t version) {
    api = table;
    if (!strcmp(name + 5, "000")) {
        api->register_console_command(api->self, "time", run, NULL);
        api->register_console_command(api->self, "listen", listen, NULL);
    }
    api->on_tick(api->self, tick, NULL);
    api->subscribe(api->self, RU_EVENT_ANY, event, NULL);
    return !api->register_console_command(api->self, name, command, NULL);
}

void readyup_plugin_unload(void) {}
