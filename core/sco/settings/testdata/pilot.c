/* Reads its settings, and shows what is kept of them. */
#include <sco_settings.h>
#include <sco_storage.h>
#include <stdio.h>

static const sco_api *host;
static const sco_settings_v1 *settings;
static const sco_storage_v1 *storage;
static sco_plugin *self;

#define COMMAND(name) \
    static sco_result name(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size)

COMMAND(show) {
    int32_t god;
    int64_t speed;
    double fov;
    char nick[256], mode[32];
    uint32_t nick_size = sizeof nick, mode_size = sizeof mode;
    if (settings->get_bool(self, "god", &god) || settings->get_int(self, "speed", &speed) || settings->get_float(self, "fov", &fov) ||
        settings->get_string(self, "nick", nick, &nick_size) || settings->get_string(self, "mode", mode, &mode_size))
        return SCO_FAILED;
    snprintf(reply, reply_size, "%d %d %g %s %s", god, (int)speed, fov, nick, mode);
    return SCO_OK;
}

COMMAND(misread) {
    double number = -1;
    uint32_t size = 0;
    if (settings->get_string(self, "nick", NULL, &size) != SCO_TOO_MANY || size != 6 ||
        settings->get_string(self, "absent", reply, &size) != SCO_NOT_FOUND || size != 0 ||
        settings->get_float(self, "speed", &number) != SCO_BAD_ARG || number != -1 ||
        settings->get_float(self, "fov", NULL) != SCO_BAD_ARG || settings->get_float(self, "fov", &number) != SCO_OK)
        return SCO_FAILED;
    return settings->last_error(self, reply, &reply_size);
}

COMMAND(kept) { return storage->get(self, args[0].v.s, reply, &reply_size); }
COMMAND(begin) { return storage->begin(self); }

static void on_change(const char *event, const void *data, void *ctx) {
    const sco_settings_changed *change = data;
    char line[128];
    int64_t speed = 0;
    settings->get_int(self, "speed", &speed);
    snprintf(line, sizeof line, "%s.%s changed; speed is %d", change->plugin, change->name, (int)speed);
    if (change->size == sizeof *change) host->log(self, SCO_LOG_INFO, line);
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, SCO_API_MAJOR, SCO_API_MINOR, "pilot", "1", NULL};
    return &info;
}

#define ADD(body, count) \
    api->register_command(self, &(sco_command){.size = sizeof(sco_command), .name = "pilot." #body, .fn = body, \
                                               .args = &key, .nargs = count, .arg_def_size = sizeof key})

SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *handle) {
    static const sco_arg_def key = {.name = "key", .type = SCO_ARG_STRING};
    host = api, self = handle;
    ADD(show, 0), ADD(misread, 0), ADD(begin, 0), ADD(kept, 1);
    api->subscribe(self, SCO_SETTINGS_CHANGED_EVENT, on_change, NULL);
    api->query_service(SCO_STORAGE_NAME, SCO_STORAGE_VERSION_1_0, (const void **)&storage);
    return api->query_service(SCO_SETTINGS_NAME, SCO_SETTINGS_VERSION_1_0, (const void **)&settings);
}

SCO_EXPORT void sco_plugin_unload(void) {}
