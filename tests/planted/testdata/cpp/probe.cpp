#include <abikit/readyup.hpp>
#include <stdexcept>

#include "../bugs.h"

static abikit::ReadyUp host;

extern "C" READYUP_PLUGIN_EXPORT const ru_plugin_info *readyup_plugin_info() { return describe(); }

extern "C" READYUP_PLUGIN_EXPORT int readyup_plugin_load(const ru_api *table, uint32_t) {
    api = table;
    return !while_loading() || host.load(api, [] {
        if (is("throw-early")) throw std::runtime_error("too soon");
        if (RU_API_HAS(api, register_ru_subcommand)) {
            host.register_ru_subcommand("thing", [](const ru_command_ctx *c) { in_subcommand(c); });
        }
        host.register_console_command("probe", [](const ru_command_ctx *c) {
            in_command(c);
            if (is("throw")) throw std::runtime_error("boom");
        });
    });
}

extern "C" READYUP_PLUGIN_EXPORT void readyup_plugin_unload() { host.unload(); }
