#include <libgen.h>
#include <lv2/atom/atom.h>
#include <lv2/core/lv2.h>
#include <lv2/midi/midi.h>
#include <lv2/urid/urid.h>
#include <lv2/worker/worker.h>

#include "plain.h"

enum { FRAMES = 1024, WORDS = 1 << 15 };

static LV2_URID map(LV2_URID_Map_Handle handle, const char *uri) {
    (void)handle;
    return checksum(0, uri, strlen(uri));
}

static LV2_Worker_Status schedule(LV2_Worker_Schedule_Handle handle, uint32_t size, const void *data) {
    (void)handle, (void)size, (void)data;
    return LV2_WORKER_ERR_NO_SPACE;
}

/* The arguments are a library, and the kind of each port. */
int main(int argc, char **argv) {
    LV2_URID_Map urids = {NULL, map};
    LV2_Worker_Schedule worker = {NULL, schedule};
    const LV2_Feature *features[] = {&(LV2_Feature){LV2_URID__map, &urids}, &(LV2_Feature){LV2_WORKER__schedule, &worker}, NULL};
    LV2_Descriptor_Function describe = (LV2_Descriptor_Function)dlsym(open_library(argv[1]), "lv2_descriptor");
    char **kinds = argv + 2, bundle[4096];
    snprintf(bundle, sizeof bundle, "%s/", dirname(strdup(argv[1])));
    const LV2_Descriptor *plugin;
    for (uint32_t index = 0; describe && (plugin = describe(index)); index++) {
        dirty_stack();
        LV2_Handle instance = plugin->instantiate(plugin, 48000, bundle, features);
        if (!instance) continue;
        uint32_t *ports[argc];
        for (int p = 0; p < argc - 2; p++) {
            ports[p] = buffer(WORDS * 4);
            if (!strcmp(kinds[p], "in")) {
                for (int i = 0; i < FRAMES; i++) ((float *)ports[p])[i] = (float)(i % 64) / 32 - 1;
            } else if (!strcmp(kinds[p], "events-in")) {
                const uint32_t note_on[] = {32, map(NULL, LV2_ATOM__Sequence), 0, 0, 0, 0, 3, map(NULL, LV2_MIDI__MidiEvent), 0x643c90};
                memcpy(ports[p], note_on, sizeof note_on);
            } else if (!strcmp(kinds[p], "events-out")) {
                ports[p][0] = WORDS * 4 - 8;
            }
            plugin->connect_port(instance, p, ports[p]);
        }
        if (plugin->activate) plugin->activate(instance);
        dirty_stack();
        plugin->run(instance, FRAMES);
        uint32_t crc = 0;
        for (int p = 0; p < argc - 2; p++) crc = checksum(crc, ports[p], WORDS * 4);
        if (plugin->deactivate) plugin->deactivate(instance);
        plugin->cleanup(instance);
        report(plugin->URI, crc);
    }
    return 0;
}
