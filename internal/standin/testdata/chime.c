#include <assert.h>
#include <chime.h>
#include <stdlib.h>
#include <string.h>

typedef struct { chime_plugin table; const chime_host *host; int stage; } synth;
static const char *const features[] = {"synth", NULL};
static const chime_descriptor descriptor = {"demo.synth", "Synth", features};

static bool init(const chime_plugin *p) { return ((synth *)p)->stage++ == 0; }
static void destroy(const chime_plugin *p) { assert(((synth *)p)->stage < 2); free((void *)p); }
static bool activate(const chime_plugin *p, double rate, uint32_t most) { return ((synth *)p)->stage++ == 1 && rate > most; }
static void deactivate(const chime_plugin *p) { ((synth *)p)->stage--; }

static int32_t process(const chime_plugin *p, const chime_process *work) {
    const chime_host *host = ((synth *)p)->host;
    const chime_host_meter *meter = host->get_extension(host, CHIME_EXT_METER);
    for (uint32_t i = 0; i < work->in_events->count(work->in_events); i++)
        work->out_events->push(work->out_events, work->in_events->get(work->in_events, i));
    for (uint32_t i = 0; i < work->frames; i++) work->outputs[0].channels[0][i] = -work->inputs[0].channels[0][i];
    if (meter) meter->report(host, 0.5f);
    host->request_restart(host);
    return 0;
}

static uint32_t count_params(const chime_plugin *p) { (void)p; return 2; }
static bool get_info(const chime_plugin *p, uint32_t index, chime_param_info *info) {
    (void)p;
    *info = (chime_param_info){100 + index, "gain", 0.5};
    return true;
}
static bool get_value(const chime_plugin *p, uint32_t id, double *value) {
    const chime_host *host = ((synth *)p)->host;
    assert(id >= 100);
    *value = id;
    return !((const chime_host_meter *)host->get_extension(host, CHIME_EXT_METER))->report(host, 1);
}
static const void *get_extension(const chime_plugin *p, const char *id) {
    static const chime_plugin_params params = {count_params, get_info, get_value};
    (void)p;
    return strcmp(id, CHIME_EXT_PARAMS_DRAFT) == 0 ? &params : NULL;
}

static uint32_t count(const chime_factory *f) { (void)f; return 1; }
static const chime_descriptor *describe(const chime_factory *f, uint32_t index) { (void)f; assert(index == 0); return &descriptor; }
static const chime_plugin *create(const chime_factory *f, const chime_host *host, const char *id) {
    synth *s = malloc(sizeof *s);
    (void)f;
    assert(strcmp(id, descriptor.id) == 0 && host->version.major == 1);
    *s = (synth){{&descriptor, NULL, init, destroy, activate, deactivate, process, get_extension}, host, 0};
    return &s->table;
}

static bool start(const char *path) { return *path; }
static void stop(void) {}
static const void *get_factory(const char *id) {
    static const chime_factory factory = {count, describe, create};
    return strcmp(id, CHIME_FACTORY_ID) == 0 ? &factory : NULL;
}
CHIME_EXPORT const chime_plugin_entry chime_entry = {{1, 0}, start, stop, get_factory};
