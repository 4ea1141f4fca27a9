/* One plugin for both APIs. Its worker posts numbered tasks for as long as it is
 * loaded, and a task that arrives out of turn is reported. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void say(const char *text);
static int post(void (*fn)(void *), void *user);

static pthread_t worker;
static atomic_int working;
static long accepted, ran;

static void task(void *number) {
    if ((long)number != ++ran) say("LOST a task");
}

static void *work(void *unused) {
    while (working) {
        for (int i = 0; i < 50; i++) accepted += post(task, (void *)(accepted + 1));
        usleep(500);
    }
    return NULL;
}

static void start(void) { working = 1, pthread_create(&worker, NULL, work, NULL); }

static void stop(void) {
    if (atomic_exchange(&working, 0)) pthread_join(worker, NULL);
}

static int recurse(int n) {
    volatile char frame[1024];
    frame[0] = n;
    return n < 0 ? 0 : recurse(n + 1) + frame[0];
}

static void obey(const char *order) {
    stop();
    if (!strcmp(order, "count")) say(ran == accepted ? "all ran" : "LOST the last tasks"), start();
    if (!strcmp(order, "segv")) *(volatile int *)0 = 1;
    if (!strcmp(order, "abort")) abort();
    if (!strcmp(order, "overflow")) recurse(0);
}

#ifdef READY_UP
#include <readyup/plugin_api.h>
static const ru_api *api;
static void say(const char *text) { api->log(api->self, RU_LOG_INFO, text); }
static int post(ru_task_fn fn, void *user) { return api->post_to_game_thread(api->self, fn, user); }
static void command(void *user, const ru_command_ctx *ctx) { obey(ctx->argv[1]); }
static void tick(void *user, const ru_tick_info *info) { api->current_map(api->self); }
const ru_plugin_info *readyup_plugin_info(void) {
    static const ru_plugin_info info = {sizeof info, READYUP_PLUGIN_API_VERSION, NAME};
    return &info;
}
int readyup_plugin_load(const ru_api *table, uint32_t version) {
    api = table, start();
    return !api->on_tick(api->self, tick, NULL) || !api->register_console_command(api->self, NAME, command, NULL);
}
void readyup_plugin_unload(void) { stop(); }
#else
#include <sco_api.h>
static const sco_api *api;
static sco_plugin *self;
static void say(const char *text) { api->log(self, SCO_LOG_INFO, text); }
static int post(sco_task_fn fn, void *ctx) { return api->run_on_game_thread(self, fn, ctx) == SCO_OK; }
static sco_result command(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t size) { return obey(args->v.s), SCO_OK; }
static void tick(const char *event, const void *data, void *ctx) { api->has("nothing"); }
const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, 1, 1, NAME};
    return &info;
}
sco_result sco_plugin_load(const sco_api *table, sco_plugin *handle) {
    const sco_arg_def order = {"order", SCO_ARG_STRING};
    const sco_command obey = {sizeof obey, 0, NAME ".do", NULL, NULL, NULL, &order, 1, sizeof order, command};
    api = table, self = handle, start();
    api->subscribe(self, "tick", tick, NULL);
    return api->register_command(self, &obey);
}
void sco_plugin_unload(void) { stop(); }
#endif
