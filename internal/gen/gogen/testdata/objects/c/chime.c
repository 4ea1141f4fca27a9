/* A Chime plugin. plugin/chime.go is the same in Go. */
#include <chime.h>
#include <stdlib.h>
#include <string.h>

#ifndef MAJOR
#define MAJOR 1
#endif

typedef struct gain {
    chime_plugin plugin;
    const chime_host *host;
    const chime_host_log *log;
    const chime_host_meter *meter;
    double gain;
} gain;

static const char *const features[] = {"effect", "mono", NULL};
static const chime_descriptor descriptors[] = {{"gain", "Gain", features}, {"mute", "Mute", features + 1}};

static gain *self(const chime_plugin *plugin) { return plugin->plugin_data; }
static void say(const chime_plugin *plugin, const char *text) { self(plugin)->log->log(self(plugin)->host, text); }

static bool init(const chime_plugin *plugin) {
    gain *g = self(plugin);
    g->log = g->host->get_extension(g->host, CHIME_EXT_LOG);
    g->meter = g->host->get_extension(g->host, CHIME_EXT_METER);
    if (!g->log || !g->meter || g->host->get_extension(g->host, "other") || g->host->version.major != 1) return false;
    say(plugin, g->host->name);
    return true;
}

static void destroy(const chime_plugin *plugin) {
    if (self(plugin)->log) say(plugin, "destroy");
    free(self(plugin));
}

static bool activate(const chime_plugin *plugin, double rate, uint32_t max_frames) {
    self(plugin)->meter->report(self(plugin)->host, -1); /* off its thread */
    return rate == 48000 && max_frames == 4;
}

static void deactivate(const chime_plugin *plugin) { say(plugin, "deactivate"); }

static int32_t process(const chime_plugin *plugin, const chime_process *p) {
    gain *g = self(plugin);
    for (uint32_t i = 0; i < p->in_events->count(p->in_events); i++) {
        const chime_event *event = p->in_events->get(p->in_events, i);
        if (event->space != 0) {
            p->out_events->push(p->out_events, event);
        } else if (event->type == CHIME_PARAM) {
            g->gain = ((const chime_param_event *)event)->value;
        } else if (event->type == CHIME_TEXT) {
            say(plugin, ((const chime_text_event *)event)->text);
            g->host->request_restart(g->host); /* on its thread only if the host has one for all */
        } else {
            chime_note_event note = *(const chime_note_event *)event;
            note.key += 12;
            p->out_events->push(p->out_events, &note.header);
        }
    }
    float last = 0;
    for (uint32_t c = 0; c < p->outputs[0].channel_count; c++)
        for (uint32_t i = 0; i < p->frames; i++) last = p->outputs[0].channels[c][i] = p->inputs[0].channels[c][i] * (float)g->gain;
    return !g->meter->report(g->host, last);
}

static uint32_t count_params(const chime_plugin *plugin) { return plugin != NULL; }

static bool get_info(const chime_plugin *plugin, uint32_t index, chime_param_info *info) {
    *info = (chime_param_info){7, "gain", 1};
    return plugin != NULL && index == 0;
}

static bool get_value(const chime_plugin *plugin, uint32_t id, double *value) {
    *value = self(plugin)->gain;
    return id == 7;
}

static const void *get_extension(const chime_plugin *plugin, const char *id) {
    static const chime_plugin_params params = {count_params, get_info, get_value};
    return plugin->descriptor == descriptors && strcmp(id, CHIME_EXT_PARAMS_DRAFT) == 0 ? &params : NULL;
}

static uint32_t count(const chime_factory *factory) { return factory ? 2 : 0; }
static const chime_descriptor *describe(const chime_factory *factory, uint32_t i) { return i < count(factory) ? &descriptors[i] : NULL; }

static const chime_plugin *create(const chime_factory *factory, const chime_host *host, const char *id) {
    for (uint32_t i = 0; i < count(factory); i++) {
        if (strcmp(id, descriptors[i].id) != 0) continue;
        gain *g = malloc(sizeof *g);
        *g = (gain){{&descriptors[i], g, init, destroy, activate, deactivate, process, get_extension}, host, NULL, NULL, 1};
        return &g->plugin;
    }
    return NULL;
}

static bool started;
static bool start(const char *path) { return started = strstr(path, "unwilling") == NULL; }
static void stop(void) { started = false; }

static const void *get_factory(const char *id) {
    static const chime_factory factory = {count, describe, create};
    return started && strcmp(id, CHIME_FACTORY_ID) == 0 ? &factory : NULL;
}

CHIME_EXPORT const chime_plugin_entry chime_entry = {{MAJOR, 0}, start, stop, get_factory};
