/* An ABI of tables that take themselves, behind an entry variable. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct bell_host {
    const char *name;
    const void *(*get_extension)(const struct bell_host *host, const char *id);
} bell_host_t;

static const char BELL_EXT_LOG[] = "bell.log";
typedef struct bell_host_log {
    void (*log)(const bell_host_t *host, int32_t level, const char *text);
    void (*dump)(const bell_host_t *host, const void *data, size_t size);
} bell_host_log_t;

typedef struct bell_descriptor {
    uint32_t flags;
    const char *label;
    int32_t properties;
    const char *copyright;
    uint32_t tone_count;
    const float *tone_pitches;
    const char *const *tone_names;
    /* A NULL-terminated array. */
    const char *const *tags;
} bell_descriptor_t;

typedef struct bell_strikes {
    uint32_t (*size)(const struct bell_strikes *list);
    const float *(*get)(const struct bell_strikes *list, uint32_t index);
} bell_strikes_t;

typedef struct bell_plugin {
    bool (*init)(const struct bell_plugin *plugin);
    void (*destroy)(const struct bell_plugin *plugin);
    bool (*activate)(const struct bell_plugin *plugin, double rate);
    void (*deactivate)(const struct bell_plugin *plugin);
    void (*ring)(const struct bell_plugin *plugin, const bell_strikes_t *strikes);
    int (*parse)(const struct bell_plugin *plugin, const char *text, int len);
    const void *(*get_extension)(const struct bell_plugin *plugin, const char *id);
} bell_plugin_t;

typedef struct bell_param_info {
    double initial;
} bell_param_info_t;

static const char BELL_EXT_PARAMS[] = "bell.params";
typedef struct bell_plugin_params {
    uint32_t (*count)(const bell_plugin_t *plugin);
    bool (*get_info)(const bell_plugin_t *plugin, uint32_t index, bell_param_info_t *info);
} bell_plugin_params_t;

static const char BELL_PLUGIN_FACTORY_ID[] = "bell.factory";
typedef struct bell_plugin_factory {
    uint32_t (*get_plugin_count)(const struct bell_plugin_factory *factory);
    const bell_descriptor_t *(*get_descriptor)(const struct bell_plugin_factory *factory, uint32_t index);
    const bell_plugin_t *(*create_plugin)(const struct bell_plugin_factory *factory, const bell_host_t *host, const char *);
} bell_plugin_factory_t;

typedef struct bell_plugin_entry {
    bool (*init)(const char *plugin_path);
    void (*deinit)(void);
    const void *(*get_factory)(const char *id);
} bell_plugin_entry_t;

extern const bell_plugin_entry_t bell_entry;
