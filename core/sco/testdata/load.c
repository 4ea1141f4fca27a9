/* Work for benchmarks. load.run repeats one kind of call n times. */
#include <string.h>

#include "sco_api.h"

static const sco_api *api;
static sco_plugin *self;
static volatile unsigned calls;

/* A listener's identity is its function, so each needs one of its own. */
#define X8(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define X64(f, n) X8(f, n##0) X8(f, n##1) X8(f, n##2) X8(f, n##3) X8(f, n##4) X8(f, n##5) X8(f, n##6) X8(f, n##7)
#define X512(f) X64(f, 0) X64(f, 1) X64(f, 2) X64(f, 3) X64(f, 4) X64(f, 5) X64(f, 6) X64(f, 7)
#define DEFINE(n) static void listener##n(const char *event, const void *data, void *ctx) { calls = n; }
#define LIST(n) listener##n,
X512(DEFINE)
static const sco_event_fn listeners[] = {X512(LIST)};

static sco_result command(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t size) { return SCO_OK; }
static sco_result raw(const void *in, uint32_t in_size, void *out, uint32_t *size, void *ctx) { return SCO_OK; }

static sco_result run(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size) {
    char bytes[8] = "";
    uint32_t size = sizeof bytes;
    sco_result r = SCO_OK;
#define EACH(name, call) \
    if (!strcmp(args[0].v.s, name)) for (int64_t i = 0; i < args[1].v.i && r == SCO_OK; i++) r = (call)
    EACH("subscribe", api->subscribe(self, "tick", listeners[i], NULL));
    EACH("invoke", api->invoke(self, "load.nop", NULL, 0, NULL, NULL));
    EACH("raw", api->invoke_raw(self, "load.nop", bytes, size, bytes, &size));
    return r;
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, SCO_API_MAJOR, SCO_API_MINOR, "load", "1", NULL};
    return &info;
}

SCO_EXPORT sco_result sco_plugin_load(const sco_api *host, sco_plugin *handle) {
    const sco_arg_def params[] = {{"call", SCO_ARG_STRING}, {"n", SCO_ARG_INT}};
    const sco_command commands[] = {
        {sizeof(sco_command), 0, "load.run", NULL, NULL, NULL, params, 2, sizeof *params, run, NULL},
        {sizeof(sco_command), 0, "load.nop", NULL, NULL, NULL, NULL, 0, 0, command, NULL},
    };
    api = host;
    self = handle;
    api->register_command(self, &commands[0]);
    api->register_command(self, &commands[1]);
    api->register_raw(self, "load.nop", NULL, raw, NULL);
    return api->provide_service(self, "load.svc", 0x10000, listeners);
}

SCO_EXPORT void sco_plugin_unload(void) {}
