#include "fence.h"
#include <readyup/plugin_api.h>
#include <readyup/plugin_needs_iface.h>

static const ru_api *the_ru_api;
static const ru_plugin_needs_iface_v1 *the_ru_plugin_needs_iface_v1;
static ru_plugin *self, *stale;

static void *try_all(void *unused) {
    CALLS
    return 0;
}

static void run(void *user, const ru_command_ctx *ctx) {
    the_ru_plugin_needs_iface_v1 = the_ru_api->get_interface(self, RU_PLUGIN_NEEDS_IFACE_NAME, 1);
    attack();
    ru_logf(the_ru_api, RU_LOG_INFO, "ru made %d calls", ncalls);
}

const ru_plugin_info *readyup_plugin_info(void) {
    static const ru_plugin_info info = {sizeof info, READYUP_PLUGIN_API_VERSION, "hostile"};
    return &info;
}

int readyup_plugin_load(const ru_api *api, uint32_t version) {
    the_ru_api = api, self = api->self, stale = swap_handle("HOSTILE_RU", self);
    /* Handle 1 belongs to the first load, so no call below takes this command away. */
    return !api->register_console_command(self, "attack", run, 0);
}

void readyup_plugin_unload(void) {}
