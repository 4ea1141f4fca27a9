/* The bugs of the C and C++ plugins. The variable BUG chooses one. */
#include <pthread.h>
#include <readyup/plugin_api.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <dlfcn.h>
#include <unistd.h>

static const ru_api *api;

static int is(const char *bug) { return strcmp(getenv("BUG"), bug) == 0; }

static const ru_plugin_info *describe(void) {
    static ru_plugin_info info = {sizeof info, 0, "probe", "1"};
    info.api_version = 1 << 16 | (is("field") ? 1 : 20);
    return &info;
}

static void on_signal(int signal) {}
static void *sleeper(void *unused) { for (;;) pause(); }
static void *talker(void *unused) { return api->chat_all(api->self, "hi", 0) ? unused : NULL; }

/* Returns 0 to refuse the load. */
static int while_loading(void) {
    char mark;
    if (is("refuse")) return 0;
    if (is("reload")) return api->stash_get(api->self, "k", &mark, 1) < 0 && api->stash_put(api->self, "k", "x", 1);
    if (is("decline")) return RU_API_HAS(api, dev_mode);
    return 1;
}

/* Runs for an admin's ".ru thing x" alone. */
static void in_subcommand(const ru_command_ctx *c) {
    if (is("crash") && !c->is_console && strcmp(c->text, ".ru thing x") == 0) *(volatile int *)8 = 1;
}

static void in_command(const ru_command_ctx *c) {
    static char flood[1 << 16];
    pthread_t thread;
    if (is("exit")) exit(0);
    while (is("hang")) pause();
    while (is("flood")) fwrite(flood, 1, sizeof flood, stdout);
    if (is("off-thread") && pthread_create(&thread, NULL, talker, NULL) == 0) pthread_join(thread, NULL);
    if (is("thread")) pthread_create(&thread, NULL, sleeper, NULL);
    if (is("handler")) signal(SIGUSR1, on_signal);
    if (is("fault-handler")) signal(SIGFPE, on_signal);
    if (is("alarm")) alarm(600);
    if (is("timer")) {
        const struct itimerspec later = {{0, 0}, {600, 0}};
        timer_t timer;
        if (timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0) timer_settime(timer, 0, &later, NULL);
    }
    if (is("none")) signal(SIGUSR1, signal(SIGUSR1, on_signal)), signal(SIGPIPE, SIG_IGN), alarm(600), alarm(0);
    if (is("mapped")) {
        Dl_info self;
        if (dladdr(&api, &self)) dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD);
    }
    if (is("name")) api->register_chat_command(api->self, "no dot", (ru_command_fn)(void (*)(void))abort, NULL);
    if (is("member")) api->dev_mode(api->self);
    if (is("null")) api->chat_all(api->self, NULL, 0);
    if (is("lonely")) api->get_interface(api->self, "absent", 1);
    if (is("field")) {
        ru_player player = {sizeof player};
        if (api->get_player(api->self, 1, &player)) ru_logf(api, RU_LOG_INFO, "kickid %d", player.userid);
    }
    if (!is("silent") && (!is("newer") || RU_API_HAS(api, dev_mode))) ru_logf(api, RU_LOG_INFO, "probed");
}
