#include "work.h"
#include <sco_settings.h>
#include <stdio.h>

static const sco_api *api;
static const sco_settings_v1 *settings;
static sco_plugin *self;

/* A listener is known by its function, so each needs one of its own. */
#define X8(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define X64(f, n) X8(f, n##0) X8(f, n##1) X8(f, n##2) X8(f, n##3) X8(f, n##4) X8(f, n##5) X8(f, n##6) X8(f, n##7)
#define X512(f) X64(f, 0) X64(f, 1) X64(f, 2) X64(f, 3) X64(f, 4) X64(f, 5) X64(f, 6) X64(f, 7)
#define DEFINE(n) static void listener##n(const char *event, const void *data, void *ctx) { sink = n; }
#define LIST(n) listener##n,
X512(DEFINE)
static const sco_event_fn listeners[] = {X512(LIST)};

static void *time_calls(void *unused) {
    const void *table;
    const sco_arg none = {SCO_ARG_INT};
    double fov;
    TIME("bare", bare_export(1))
    TIME("host_version", api->host_version())
    TIME("has", api->has("teleport"))
    TIME("query_service", api->query_service("bench", 1 << 16, &table))
    TIME("log", api->log(self, SCO_LOG_INFO, "a line"))
    TIME("invoke", api->invoke(self, "bench.listen", &none, 1, NULL, NULL))
    TIME("settings.get", settings->get_float(self, "fov", &fov))
    TIME("post", api->run_on_game_thread(self, task, NULL))
    return NULL;
}

static sco_result run(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t size) {
    snprintf(reply, size, "%f", measure(args[0].v.s, args[1].v.i, args[2].v.i));
    return SCO_OK;
}

static sco_result listen(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t size) {
    sco_result result = SCO_OK;
    for (int i = 0; i < args[0].v.i && result == SCO_OK; i++) result = api->subscribe(self, "tick", listeners[i], NULL);
    return result;
}

const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, SCO_API_MAJOR, SCO_API_MINOR, "bench"};
    return &info;
}

sco_result sco_plugin_load(const sco_api *table, sco_plugin *handle) {
    const sco_arg_def params[] = {{"call", SCO_ARG_STRING}, {"on_worker", SCO_ARG_INT}, {"n", SCO_ARG_INT}};
    const sco_command time = {sizeof time, 0, "bench.time", NULL, NULL, NULL, params, 3, sizeof *params, run};
    const sco_command add = {sizeof add, 0, "bench.listen", NULL, NULL, NULL, params + 2, 1, sizeof *params, listen};
    api = table, self = handle;
    api->query_service(SCO_SETTINGS_NAME, SCO_SETTINGS_VERSION_1_0, (const void **)&settings);
    api->register_command(self, &time);
    api->register_command(self, &add);
    return api->provide_service(self, "bench", 1 << 16, listeners);
}

void sco_plugin_unload(void) {}
