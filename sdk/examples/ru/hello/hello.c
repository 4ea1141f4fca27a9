/* A Ready Up plugin: a chat command, a console command, an event, and a counter
 * that survives a hot reload. */
#include <readyup/plugin_api.h>

static const ru_api *api;
static uint32_t greetings;

static void greet(void *user, const ru_command_ctx *ctx) {
    char reply[160];
    (void)user;
    snprintf(reply, sizeof reply, "Hello, %s! That is greeting %u.", ctx->name, (unsigned)++greetings);
    if (ctx->is_console)
        api->log(api->self, RU_LOG_INFO, reply);
    else
        api->chat_to_slot(api->self, ctx->slot, reply);
}

static void on_map(void *user, const ru_event *ev) {
    (void)user;
    ru_logf(api, RU_LOG_INFO, "now playing %s", ev->map);
}

READYUP_PLUGIN_EXPORT const ru_plugin_info *readyup_plugin_info(void) {
    /* It asks only for 1.0, so every core loads it, and tests for what is newer. */
    static const ru_plugin_info info = {sizeof info, 1u << 16, "hello", "1.0.0", "", "Greets whoever asks"};
    return &info;
}

READYUP_PLUGIN_EXPORT int readyup_plugin_load(const ru_api *table, uint32_t core_api_version) {
    (void)core_api_version;
    api = table;
    if (RU_API_HAS(api, stash_get))
        api->stash_get(api->self, "greetings", &greetings, sizeof greetings);
    if (!api->register_chat_command(api->self, ".hello", greet, NULL) ||
        !api->register_console_command(api->self, "hello", greet, NULL))
        return 1;
    api->subscribe(api->self, RU_EVENT_MAP_START, on_map, NULL);
    return 0;
}

READYUP_PLUGIN_EXPORT void readyup_plugin_unload(void) {
    if (RU_API_HAS(api, stash_put))
        api->stash_put(api->self, "greetings", &greetings, sizeof greetings);
}
