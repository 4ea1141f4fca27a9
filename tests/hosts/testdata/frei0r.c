#include <frei0r.h>

#include "plain.h"

enum { WIDTH = 64, HEIGHT = 48 };

#define CALL(function) ((__typeof__(function) *)dlsym(library, #function))

int main(int argc, char **argv) {
    void *library = open_library(argv[argc - 1]);
    f0r_plugin_info_t info = {0};
    CALL(f0r_init)();
    CALL(f0r_get_plugin_info)(&info);
    dirty_stack();
    f0r_instance_t instance = CALL(f0r_construct)(WIDTH, HEIGHT);
    if (!instance) return 1;
    for (int i = 0; i < info.num_params; i++) {
        f0r_param_info_t param = {0};
        double half = 0.5;
        CALL(f0r_get_param_info)(&param, i);
        if (param.type == F0R_PARAM_DOUBLE) CALL(f0r_set_param_value)(instance, &half, i);
    }
    uint32_t *frames[4];
    for (uint32_t f = 0; f < 4; f++) {
        frames[f] = buffer(WIDTH * HEIGHT * 4);
        for (uint32_t i = 0; i < WIDTH * HEIGHT && f < 3; i++) frames[f][i] = (i + f * WIDTH * HEIGHT) * 2654435761u;
    }
    dirty_stack();
    if (info.plugin_type < F0R_PLUGIN_TYPE_MIXER2)
        CALL(f0r_update)(instance, 1, frames[0], frames[3]);
    else
        CALL(f0r_update2)(instance, 1, frames[0], frames[1], frames[2], frames[3]);
    report(info.name, checksum(0, frames[3], WIDTH * HEIGHT * 4));
    CALL(f0r_destruct)(instance);
    CALL(f0r_deinit)();
    return 0;
}
