#define _GNU_SOURCE
#include "../bugs.h"

static void command(void *user, const ru_command_ctx *c) { in_command(c); }
static void subcommand(void *user, const ru_command_ctx *c) { in_subcommand(c); }

const ru_plugin_info *readyup_plugin_info(void) { return describe(); }

int readyup_plugin_load(const ru_api *table, uint32_t core) {
    api = table;
    if (RU_API_HAS(api, register_ru_subcommand)) api->register_ru_subcommand(api->self, "thing", subcommand, NULL);
    return !while_loading() || !api->register_console_command(api->self, "probe", command, NULL);
}

void readyup_plugin_unload(void) {}
