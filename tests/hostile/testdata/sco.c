#include "fence.h"
#include <sco_content.h>
#include <sco_settings.h>
#include <sco_storage.h>

static const sco_api *the_sco_api;
static const sco_content_v1 *the_sco_content_v1;
static const sco_settings_v1 *the_sco_settings_v1;
static const sco_storage_v1 *the_sco_storage_v1;
static sco_plugin *self, *stale;

static void *try_all(void *unused) {
    CALLS
    return 0;
}

static sco_result run(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t size) {
    attack();
    snprintf(reply, size, "sco made %d calls", ncalls);
    return SCO_OK;
}

const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, 1, 1, "hostile"};
    return &info;
}

sco_result sco_plugin_load(const sco_api *api, sco_plugin *handle) {
    const sco_command command = {.size = sizeof command, .name = "hostile.attack", .fn = run};
    the_sco_api = api, self = handle, stale = swap_handle("HOSTILE_SCO", self);
    if (api->query_service(SCO_SETTINGS_NAME, SCO_SETTINGS_VERSION_1_0, (const void **)&the_sco_settings_v1) ||
        api->query_service(SCO_CONTENT_NAME, SCO_CONTENT_VERSION_1_0, (const void **)&the_sco_content_v1) ||
        api->query_service(SCO_STORAGE_NAME, SCO_STORAGE_VERSION_1_1, (const void **)&the_sco_storage_v1))
        return SCO_UNAVAILABLE;
    return api->register_command(self, &command);
}

void sco_plugin_unload(void) {}
