/* A plugin that does what it is told. Tests write an id and three scripts into
 * a copy of the built library, so one compile serves them all.
 *
 * A script is steps parted by ';'. A step is a verb, and then text that the verb
 * may run as a step in turn: "on tick invoke other.do segv". */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sco_api.h"

#define TEXT 256

char puppet_id[TEXT] = "@id@", on_query[TEXT] = "@query@", on_load[TEXT] = "@load@", on_unload[TEXT] = "@unload@";

static const sco_api *api;
static sco_plugin *self;
static sco_plugin_info info = {sizeof info, SCO_API_MAJOR, 0, puppet_id, NULL, NULL};
static const char *volatile nowhere;
static char after_done[TEXT];

typedef struct {
    sco_result (*step)(const char *text);
} service;

static sco_result step(const char *text);
static const service own_service = {step};
static const service *cached;

static const char *const results[] = {"OK", "UNAVAILABLE", "NOT_FOUND", "BAD_ARG", "CRASHED", "WRONG_THREAD", "TOO_MANY", "FAILED"};

static void say(const char *what, sco_result r, const char *more) {
    char line[2 * TEXT];
    snprintf(line, sizeof line, "%s %s%s%s", what, results[r], *more ? " " : "", more);
    api->log(self, SCO_LOG_INFO, line);
}

/* keep returns a copy of text that lasts until unload. */
static void *keep(const char *text) {
    static char pool[32][TEXT];
    static int used;
    return strcpy(pool[used++], text);
}

/* word moves the first word of *text into out. */
static char *word(const char **text, char *out) {
    size_t n = strcspn(*text, " ");
    memcpy(out, *text, n);
    out[n] = 0;
    *text += n + strspn(*text + n, " ");
    return out;
}

static int recurse(volatile int depth) {
    volatile char frame[512] = {0};
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void task(void *text) { step(text); }

static void *worker(void *text) {
    step(text);
    return NULL;
}

static void listener(const char *event, const void *data, void *text) { step(text); }

static void done(sco_result r, const char *reply, void *ctx) {
    say("done", r, reply);
    step(after_done);
}

static sco_result command(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size) {
    snprintf(reply, reply_size, "from %s", puppet_id);
    return step(args[0].v.s);
}

static sco_result raw(const void *in, uint32_t in_size, void *out, uint32_t *size, void *ctx) { return step(in); }

static sco_result step(const char *text) {
    char verb[TEXT], name[TEXT + 8];
    word(&text, verb);
#define ON(v) else if (!strcmp(verb, v))
    if (!*verb) return SCO_OK;
    ON("fail") return SCO_FAILED;
    ON("say") api->log(self, SCO_LOG_INFO, text);
    ON("status") api->status(self, text);

    ON("segv") *(volatile char *)nowhere = 1;
    ON("strlen") return (sco_result)strlen(nowhere);
    ON("abort") abort();
    ON("overflow") return (sco_result)recurse(0);
    ON("wild") api->log(self, SCO_LOG_INFO, nowhere + 16);
    ON("printf") fprintf(stderr, "%s %s", text, nowhere + 16);

    ON("major") info.api_major = (uint16_t)atoi(text);
    ON("minor") info.api_minor = (uint16_t)atoi(text);
    ON("size") info.size = (uint32_t)atoi(text);
    ON("name") info.name = *text ? keep(text) : NULL;

    ON("provide") return api->provide_service(self, puppet_id, 0x10000, &own_service);
    ON("release") return api->release_service(self, puppet_id);
    ON("query") say("query", api->query_service(text, 0x10000, (const void **)&cached), "");
    ON("call") return cached->step(text);

    ON("on") {
        word(&text, name);
        say("subscribe", api->subscribe(self, name, listener, keep(text)), "");
    }
    ON("off") return api->unsubscribe(self, text, listener);
    ON("post") say("post", api->run_on_game_thread(self, task, keep(text)), "");
    ON("then") strcpy(after_done, text);
    ON("invoke") {
        sco_arg arg = {SCO_ARG_STRING};
        word(&text, name);
        arg.v.s = text;
        say("invoke", api->invoke(self, name, &arg, 1, done, NULL), "");
    }
    ON("echo") { /* invokes the named command with this very step */
        sco_arg arg = {SCO_ARG_STRING};
        snprintf(name, sizeof name, "echo %s", text);
        arg.v.s = name;
        return api->invoke(self, text, &arg, 1, NULL, NULL);
    }
    ON("raw") {
        uint32_t size = sizeof verb;
        sco_result r;
        word(&text, name);
        r = api->invoke_raw(self, name, text, (uint32_t)strlen(text) + 1, verb, &size);
        say("raw", r, size ? "" : "empty");
    }
    ON("thread") {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, (void *)text);
        pthread_join(thread, NULL);
    }
    ON("both") { /* runs the steps on either side of " and " */
        const char *second = strstr(text, " and ");
        snprintf(name, (size_t)(second - text) + 1, "%s", text);
        step(name);
        return step(second + 5);
    }
    else return SCO_NOT_FOUND;
    return SCO_OK;
}

static sco_result run(const char *script) {
    sco_result r = SCO_OK;
    while (*script && r == SCO_OK) {
        char text[TEXT];
        size_t n = strcspn(script, ";");
        snprintf(text, n + 1, "%s", script);
        script += n + strspn(script + n, "; ");
        r = step(text);
    }
    return r;
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) { return run(on_query) == SCO_OK ? &info : NULL; }

SCO_EXPORT sco_result sco_plugin_load(const sco_api *host, sco_plugin *handle) {
    char name[TEXT + 8];
    sco_arg_def param = {"step", SCO_ARG_STRING};
    sco_command cmd = {sizeof cmd, 0, name, NULL, NULL, NULL, &param, 1, sizeof param, command, NULL};
    api = host;
    self = handle;
    snprintf(name, sizeof name, "%s.do", puppet_id);
    api->log(self, SCO_LOG_INFO, "load");
    api->register_command(self, &cmd);
    if (api->minor >= 1) api->register_raw(self, name, NULL, raw, NULL);
    return run(on_load);
}

#ifndef NO_UNLOAD
SCO_EXPORT void sco_plugin_unload(void) {
    api->log(self, SCO_LOG_INFO, "unload");
    run(on_unload);
}
#endif
