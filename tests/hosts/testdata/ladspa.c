#include <ladspa.h>

#include "plain.h"

enum { RATE = 48000, FRAMES = 1024 };

static float middle(LADSPA_PortRangeHint hint) {
    float value = (hint.LowerBound + hint.UpperBound) / 2;
    return (value > hint.LowerBound ? value : hint.LowerBound) * (LADSPA_IS_HINT_SAMPLE_RATE(hint.HintDescriptor) ? RATE : 1);
}

int main(int argc, char **argv) {
    LADSPA_Descriptor_Function describe = (LADSPA_Descriptor_Function)dlsym(open_library(argv[argc - 1]), "ladspa_descriptor");
    const LADSPA_Descriptor *plugin;
    for (unsigned long index = 0; describe && (plugin = describe(index)); index++) {
        dirty_stack();
        LADSPA_Handle instance = plugin->instantiate(plugin, RATE);
        if (!instance) continue;
        float *ports[plugin->PortCount];
        for (unsigned long p = 0; p < plugin->PortCount; p++) {
            ports[p] = buffer(FRAMES * sizeof(float));
            for (int i = 0; i < FRAMES; i++) ports[p][i] = (float)(i % 64) / 32 - 1;
            if (LADSPA_IS_PORT_CONTROL(plugin->PortDescriptors[p])) ports[p][0] = middle(plugin->PortRangeHints[p]);
            plugin->connect_port(instance, p, ports[p]);
        }
        if (plugin->activate) plugin->activate(instance);
        dirty_stack();
        plugin->run(instance, FRAMES);
        uint32_t crc = 0;
        for (unsigned long p = 0; p < plugin->PortCount; p++) crc = checksum(crc, ports[p], FRAMES * sizeof(float));
        if (plugin->deactivate) plugin->deactivate(instance);
        plugin->cleanup(instance);
        report(plugin->Label, crc);
    }
    return 0;
}
