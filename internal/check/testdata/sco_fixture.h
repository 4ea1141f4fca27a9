/* What every sco test plugin starts from. The test supplies ID and load(), and may supply MINOR. */
#include <sco_api.h>
#include <stdio.h>

#ifndef MINOR
#define MINOR 0
#endif

static const sco_api *api;
static sco_plugin *self;

static sco_result load(void);

#define COMMAND(fn) static sco_result fn(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t size)

static inline sco_result add(const char *name, const char *capability, sco_command_fn fn) {
	const sco_command command = {.size = sizeof command, .name = name, .title = "Test", .capability = capability, .fn = fn};
	return api->register_command(self, &command);
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
	static const sco_plugin_info info = {sizeof info, 1, MINOR, ID, "1.0.0", ""};
	return &info;
}

SCO_EXPORT sco_result sco_plugin_load(const sco_api *table, sco_plugin *handle) {
	api = table;
	self = handle;
	return load();
}

SCO_EXPORT void sco_plugin_unload(void) {}
