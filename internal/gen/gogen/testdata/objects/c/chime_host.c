/* A Chime host that knows nothing of Go. It exits with 0, or prints the line that failed. */
#include <chime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define FIND(path, symbol) (void *)GetProcAddress(LoadLibraryA(path), symbol)
#define ON_A_THREAD(f) WaitForSingleObject(CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)(void *)f, NULL, 0, NULL), INFINITE)
#else
#include <dlfcn.h>
#include <pthread.h>
#define FIND(path, symbol) dlsym(dlopen(path, RTLD_NOW), symbol)
#define ON_A_THREAD(f) do { pthread_t t; pthread_create(&t, NULL, f, NULL); pthread_join(t, NULL); } while (0)
#endif

#define EXPECT(condition) do { if (!(condition)) { printf("line %d; the log is: %s\n", __LINE__, heard); exit(1); } } while (0)

static char heard[256];
static float peak;

static void log_text(const chime_host *host, const char *text) { strcat(strcat(strcat(heard, host->host_data), text), ";"); }
static bool report(const chime_host *host, float value) { return (peak = value) >= 0 && host; }
static void request_restart(const chime_host *host) { log_text(host, "restart"); }

static const void *get_extension(const chime_host *host, const char *id) {
    static const chime_host_log log = {log_text};
    static const chime_host_meter meter = {report};
    return host && strcmp(id, CHIME_EXT_LOG) == 0 ? (const void *)&log : strcmp(id, CHIME_EXT_METER) == 0 ? &meter : NULL;
}

static const chime_note_event note = {{sizeof note, 1, 0, CHIME_NOTE_OFF}, 60, 0.5};
static const chime_param_event param = {{sizeof param, 0, 0, CHIME_PARAM}, 7, 3};
static const chime_text_event text = {{sizeof text, 0, 0, CHIME_TEXT}, "hello"};
static const struct { chime_event header; char rest[4]; } foreign = {{16, 2, 9, 0}, "abc"};
static const chime_event *const events[] = {&note.header, &param.header, &text.header, &foreign.header};
static int pushed;

static uint32_t count(const chime_input_events *list) { return list->context == events ? 4 : 0; }
static const chime_event *get(const chime_input_events *list, uint32_t i) { return i < count(list) ? events[i] : NULL; }

static bool push(const chime_output_events *list, const chime_event *event) {
    EXPECT(list->context == &pushed);
    if (pushed++ == 0) EXPECT(event->type == CHIME_NOTE_OFF && event->size == sizeof note && ((const chime_note_event *)event)->key == 72);
    else EXPECT(memcmp(event, &foreign, sizeof foreign) == 0);
    return true;
}

static const chime_plugin *plugin;

static void *audio(void *unused) {
    float in[] = {1, 2, 3, 4}, out[4] = {0};
    const chime_input input = {(const float *[]){in}, 1};
    const chime_output output = {(float *[]){out}, 1};
    const chime_input_events in_events = {(void *)events, count, get};
    const chime_output_events out_events = {&pushed, push};
    EXPECT(plugin->process(plugin, &(chime_process){4, &input, &output, 1, 1, &in_events, &out_events}) == 0);
    EXPECT(out[0] == 3 && out[3] == 12 && peak == 12 && pushed == 2);
    return unused;
}

int main(int argc, char **argv) {
    const chime_plugin_entry *entry = FIND(argv[argc - 1], "chime_entry");
    EXPECT(entry && entry->version.major == 1 && entry->version.minor == 0);
    for (int life = 0; life < 2; life++) {
        *heard = pushed = 0;
        EXPECT(!entry->init("unwilling") && entry->init(argv[argc - 1]) && !entry->get_factory("other"));
        const chime_factory *factory = entry->get_factory(CHIME_FACTORY_ID);
        EXPECT(factory == entry->get_factory(CHIME_FACTORY_ID) && factory->count(factory) == 2 && !factory->describe(factory, 2));
        const chime_descriptor *d = factory->describe(factory, 0);
        EXPECT(strcmp(d->name, "Gain") == 0 && strcmp(d->features[1], "mono") == 0 && !d->features[2]);

        const chime_host a = {{1, 0}, "a:", "A", get_extension, request_restart}, b = {{1, 0}, "b:", "B", get_extension, request_restart};
        const chime_plugin *other = factory->create(factory, &b, d->id);
        plugin = factory->create(factory, &a, d->id);
        EXPECT(!factory->create(factory, &a, "other") && strcmp(plugin->descriptor->id, "gain") == 0);
        EXPECT(plugin->init(plugin) && other->init(other) && !plugin->activate(plugin, 1, 4) && plugin->activate(plugin, 48000, 4));
        ON_A_THREAD(audio);

        const chime_plugin_params *params = plugin->get_extension(plugin, CHIME_EXT_PARAMS_DRAFT);
        const chime_plugin_params *others = other->get_extension(other, CHIME_EXT_PARAMS_DRAFT);
        chime_param_info info;
        double value;
        EXPECT(params->count(plugin) == 1 && params->get_info(plugin, 0, &info) && strcmp(info.name, "gain") == 0);
        EXPECT(params->get_value(plugin, info.id, &value) && value == 3 && others->get_value(other, info.id, &value) && value == 1);
        plugin->deactivate(plugin);
        plugin->destroy(plugin);
        other->destroy(other);
        EXPECT(strcmp(heard, "a:A;b:B;a:hello;a:restart;a:deactivate;a:destroy;b:destroy;") == 0);
        entry->deinit();
    }
    return 0;
}
