/* Holds the host to the result codes and limits of sco_api 1.1. The command
 * contract.check runs one group of checks, and logs each one that fails. The
 * host must have the capability "lamp" on and "fog" off. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "sco_api.h"

static const sco_api *api;
static sco_plugin *self;
static int failures;

static void expect(long long got, long long want, const char *what, int line) {
    char text[400];
    if (got == want) return;
    snprintf(text, sizeof text, "contract.c:%d: %s is %lld, not %lld", line, what, got, want);
    api->log(self, SCO_LOG_ERROR, text);
    failures++;
}
#define IS(got, want) expect((long long)(got), (long long)(want), #got, __LINE__)
#define SAME(got, want) IS(strcmp(got, want), 0)

/* text returns prefix, filled up with x to n bytes. */
static const char *text(const char *prefix, size_t n) {
    static char buffer[300];
    memset(buffer, 'x', n);
    memcpy(buffer, prefix, strlen(prefix));
    buffer[n] = 0;
    return buffer;
}

static const char *numbered(int i) {
    static char name[32];
    snprintf(name, sizeof name, "contract.n%d", i);
    return name;
}

static void on_worker(void *(*body)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, body, NULL);
    pthread_join(thread, NULL);
}

static void task(void *ctx) {}
static void listener(const char *event, const void *data, void *ctx) {}

static void basics(void) {
    IS(api->size, sizeof *api);
    IS(api->major, 1);
    IS(api->minor, SCO_API_MINOR);
    SAME(api->host_version(), "testhost 1.0");
    IS(api->has("lamp"), 1);
    IS(api->has("fog"), 0);
    IS(api->has("unheard_of"), 0);
    IS(api->has(NULL), 0);
    api->log(self, SCO_LOG_INFO, NULL);
    api->status(self, NULL);

    IS(api->run_on_game_thread(self, NULL, NULL), SCO_BAD_ARG);
    IS(api->run_on_game_thread(NULL, task, NULL), SCO_BAD_ARG);
    IS(api->run_on_game_thread((sco_plugin *)&failures, task, NULL), SCO_BAD_ARG);
}

static void *full_queue_worker(void *unused) {
    IS(api->invoke(self, "contract.check", NULL, 0, NULL, NULL), SCO_TOO_MANY);
    return NULL;
}

static void queue(void) {
    for (int i = 0; i < 65536; i++) IS(api->run_on_game_thread(self, task, NULL), SCO_OK);
    IS(api->run_on_game_thread(self, task, NULL), SCO_TOO_MANY);
    on_worker(full_queue_worker);
}

static void events(void) {
    IS(api->subscribe(self, NULL, listener, NULL), SCO_BAD_ARG);
    IS(api->subscribe(self, "", listener, NULL), SCO_BAD_ARG);
    IS(api->subscribe(self, "tick", NULL, NULL), SCO_BAD_ARG);
    IS(api->subscribe(self, "Any text *", listener, NULL), SCO_OK);
    IS(api->subscribe(self, "Any text *", listener, &failures), SCO_BAD_ARG);
    IS(api->unsubscribe(self, NULL, listener), SCO_BAD_ARG);
    IS(api->unsubscribe(self, "tick", NULL), SCO_BAD_ARG);
    IS(api->unsubscribe(self, "tick", listener), SCO_NOT_FOUND);
    IS(api->unsubscribe(self, "Any text *", listener), SCO_OK);
    IS(api->unsubscribe(self, "Any text *", listener), SCO_NOT_FOUND);
    for (int i = 0; i < 512; i++) IS(api->subscribe(self, numbered(i), listener, NULL), SCO_OK);
    IS(api->subscribe(self, "tick", listener, NULL), SCO_TOO_MANY);
    IS(api->unsubscribe(self, numbered(7), listener), SCO_OK);
    IS(api->subscribe(self, "tick", listener, NULL), SCO_OK);
}

static sco_result echo(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size) {
    IS(reply[0], 0);
    IS(reply_size, 256);
    if (nargs == 0) memset(reply, 'y', reply_size);
    else snprintf(reply, reply_size, "%d %g %s %d", (int)args[0].v.i, args[1].v.f, args[2].v.s, (int)args[3].v.i);
    return ctx ? SCO_FAILED : SCO_OK;
}

static const sco_arg_def params[17] = {
    {"i", SCO_ARG_INT, 0, "a number"}, {"f", SCO_ARG_FLOAT}, {"s", SCO_ARG_STRING}, {"b", SCO_ARG_BOOL}};
static const sco_command plain = {sizeof plain, 0, "contract.echo", NULL, NULL, NULL, params, 4, sizeof *params, echo, NULL};

static int serial;

/* REGISTER registers a new command that differs from plain by change. */
#define REGISTER(change, want)                       \
    do {                                             \
        sco_arg_def one = params[0];                 \
        sco_command c = plain;                       \
        c.name = numbered(serial++);                 \
        c.args = &one;                               \
        c.nargs = 1;                                 \
        change;                                      \
        IS(api->register_command(self, &c), (want)); \
    } while (0)

static void registering(void) {
    IS(api->register_command(self, NULL), SCO_BAD_ARG);
    REGISTER(c.size = 64, SCO_BAD_ARG);
    REGISTER(c.size = 80, SCO_OK);
    REGISTER(c.fn = NULL, SCO_BAD_ARG);
    REGISTER(c.name = NULL, SCO_BAD_ARG);
    REGISTER(c.name = "contract", SCO_BAD_ARG);
    REGISTER(c.name = "contract.", SCO_BAD_ARG);
    REGISTER(c.name = "contract.Caps", SCO_BAD_ARG);
    REGISTER(c.name = "contractor.x", SCO_BAD_ARG);
    REGISTER(c.name = "sco.x", SCO_BAD_ARG);
    REGISTER(c.name = "contract.check", SCO_BAD_ARG);
    REGISTER(c.name = text("contract.", 63), SCO_OK);
    REGISTER(c.name = text("contract.", 64), SCO_BAD_ARG);
    REGISTER(c.title = text("", 63), SCO_OK);
    REGISTER(c.title = text("", 64), SCO_BAD_ARG);
    REGISTER(c.help = text("", 255), SCO_OK);
    REGISTER(c.help = text("", 256), SCO_BAD_ARG);
    REGISTER(c.capability = "", SCO_BAD_ARG);
    REGISTER(c.capability = text("", 63), SCO_OK);
    REGISTER(c.capability = text("", 64), SCO_BAD_ARG);
    REGISTER(c.args = NULL, SCO_BAD_ARG);
    REGISTER((c.args = NULL, c.nargs = c.arg_def_size = 0), SCO_OK);
    REGISTER((c.args = params, c.nargs = 17), SCO_BAD_ARG);
    REGISTER(c.arg_def_size = 16, SCO_BAD_ARG);
    REGISTER(c.arg_def_size = 28, SCO_BAD_ARG);
    REGISTER(one.name = NULL, SCO_BAD_ARG);
    REGISTER(one.name = text("", 31), SCO_OK);
    REGISTER(one.name = text("", 32), SCO_BAD_ARG);
    REGISTER(one.help = text("", 127), SCO_OK);
    REGISTER(one.help = text("", 128), SCO_BAD_ARG);
    REGISTER(one.type = 4, SCO_BAD_ARG);
    for (uint32_t n = api->list_commands(NULL, 0); n < 512; n++) REGISTER((void)0, SCO_OK);
    REGISTER((void)0, SCO_TOO_MANY);
}

static void listing(void) {
    struct { sco_arg_def def; char later[8]; } wide[2] = {{{"first", SCO_ARG_INT, 0, "one"}}, {{"second", SCO_ARG_BOOL}}};
    char title[] = "Title";
    const sco_command *list[4] = {0}, *c;
    const sco_arg_def *second;
    REGISTER((c.args = &wide[0].def, c.nargs = 2, c.arg_def_size = sizeof *wide, c.title = title, c.help = "", c.ctx = title), SCO_OK);
    memset(wide, 0, sizeof wide);
    title[0] = '?';

    IS(api->list_commands(NULL, 4), 3);
    IS(api->list_commands(list, 2), 3);
    IS(list[2], NULL);
    IS(api->list_commands(list, 4), 3);
    SAME(list[0]->name, "contract.check");
    SAME(list[1]->name, "sco.reload");
    c = list[2];
    second = (const sco_arg_def *)((const char *)c->args + c->arg_def_size);
    IS(c->size, sizeof *c);
    SAME(c->title, "Title");
    SAME(c->help, "");
    IS(list[0]->title, NULL);
    IS(list[0]->help, NULL);
    IS(c->capability, NULL);
    IS(c->fn, NULL);
    IS(c->ctx, NULL);
    IS(c->nargs, 2);
    SAME(c->args->help, "one");
    SAME(second->name, "second");
    IS(second->type, SCO_ARG_BOOL);
    IS(second->help, NULL);
}

static int heard; /* the result that done got, or -1 */
static char heard_reply[300];

static void done(sco_result r, const char *reply, void *ctx) {
    IS(ctx, &heard);
    heard = r;
    strcpy(heard_reply, reply);
}

/* INVOKE calls contract.echo with good arguments, but for change. */
#define INVOKE(change, want, want_heard, want_reply)                                  \
    do {                                                                              \
        const char *name = "contract.echo";                                           \
        sco_arg a[17] = {{SCO_ARG_INT}, {SCO_ARG_FLOAT}, {SCO_ARG_STRING}, {SCO_ARG_BOOL}}, *args = a; \
        uint32_t n = 4;                                                               \
        a[0].v.i = -7, a[1].v.f = 2.5, a[2].v.s = "text", a[3].v.i = 1;               \
        heard = -1, heard_reply[0] = 0;                                               \
        change;                                                                       \
        IS(api->invoke(self, name, args, n, done, &heard), (want));                   \
        IS(heard, (want_heard));                                                      \
        SAME(heard_reply, (want_reply));                                              \
    } while (0)

static void invoking(void) {
    char full[256] = "";
    memset(full, 'y', 255);
    IS(api->register_command(self, &plain), SCO_OK);
    REGISTER((c.name = "contract.foggy", c.capability = "fog"), SCO_OK);
    REGISTER((c.name = "contract.fails", c.capability = "lamp", c.nargs = 0, c.ctx = &heard), SCO_OK);
    INVOKE((void)0, SCO_OK, SCO_OK, "-7 2.5 text 1");
    INVOKE(a[2].v.s = "", SCO_OK, SCO_OK, "-7 2.5  1");
    INVOKE(name = NULL, SCO_BAD_ARG, -1, "");
    INVOKE(n = 17, SCO_BAD_ARG, -1, "");
    INVOKE(args = NULL, SCO_BAD_ARG, -1, "");
    INVOKE((name = "contract.none", a[2].v.s = NULL), SCO_NOT_FOUND, SCO_NOT_FOUND, "");
    INVOKE(n = 3, SCO_BAD_ARG, SCO_BAD_ARG, "");
    INVOKE(a[1].type = SCO_ARG_INT, SCO_BAD_ARG, SCO_BAD_ARG, "");
    INVOKE(a[1].type = 99, SCO_BAD_ARG, SCO_BAD_ARG, "");
    INVOKE(a[2].v.s = NULL, SCO_BAD_ARG, SCO_BAD_ARG, "");
    INVOKE(a[3].v.i = 2, SCO_BAD_ARG, SCO_BAD_ARG, "");
    INVOKE(name = "contract.foggy", SCO_BAD_ARG, SCO_BAD_ARG, "");
    INVOKE((name = "contract.foggy", n = 1), SCO_UNAVAILABLE, SCO_UNAVAILABLE, "");
    INVOKE((name = "contract.fails", n = 0, args = NULL), SCO_FAILED, SCO_FAILED, full);
    IS(api->invoke(self, "contract.fails", NULL, 0, NULL, NULL), SCO_FAILED);
}

static struct { const void *in; void *out; uint32_t in_size, capacity; } seen;

/* The handler claims four bytes and SCO_OK, whatever the room. */
static sco_result handler(const void *in, uint32_t in_size, void *out, uint32_t *size, void *ctx) {
    IS(ctx, &seen);
    seen.in = in, seen.in_size = in_size, seen.out = out, seen.capacity = *size;
    *size = 4;
    return SCO_OK;
}

static char in[3], out[8];

#define RAW(name, in, in_size, out, capacity, want, want_size)             \
    do {                                                                   \
        uint32_t size = capacity;                                          \
        IS(api->invoke_raw(self, name, in, in_size, out, &size), (want));  \
        IS(size, (want_size));                                             \
    } while (0)

static void *raw_worker(void *unused) {
    RAW("contract.none", in, 3, out, 8, SCO_WRONG_THREAD, 0);
    RAW(NULL, in, 3, out, 8, SCO_BAD_ARG, 8);
    return NULL;
}

static void raw(void) {
    IS(api->register_raw(self, "contract.check", NULL, handler, &seen), SCO_OK);
    IS(api->register_raw(self, "contract.foggy", "fog", handler, &seen), SCO_OK);
    IS(api->register_raw(self, "contract.check", NULL, handler, NULL), SCO_BAD_ARG);
    IS(api->register_raw(self, "contract", NULL, handler, NULL), SCO_BAD_ARG);
    IS(api->register_raw(self, "other.x", NULL, handler, NULL), SCO_BAD_ARG);
    IS(api->register_raw(self, "contract.x", NULL, NULL, NULL), SCO_BAD_ARG);
    RAW("contract.check", in, 3, out, 8, SCO_OK, 4);
    IS(seen.in == in && seen.in_size == 3 && seen.out == out && seen.capacity == 8, 1);
    RAW("contract.check", NULL, 0, out, 2, SCO_TOO_MANY, 4);
    IS(seen.in, NULL);
    RAW("contract.check", in, 3, NULL, 0, SCO_TOO_MANY, 4);
    RAW("contract.check", NULL, 3, out, 8, SCO_BAD_ARG, 8);
    RAW("contract.check", in, 3, NULL, 8, SCO_BAD_ARG, 8);
    RAW("contract.none", in, 3, out, 8, SCO_NOT_FOUND, 0);
    uint32_t stranger_size = 8;
    IS(api->invoke_raw((sco_plugin *)out, "contract.check", in, 3, out, &stranger_size), SCO_BAD_ARG);
    IS(stranger_size, 0);
    RAW("contract.foggy", in, 3, out, 8, SCO_UNAVAILABLE, 0);
    IS(api->invoke_raw(self, "contract.check", in, 3, out, NULL), SCO_BAD_ARG);
    seen.capacity = 99;
    api->invoke_raw(self, "contract.check", in, 3, NULL, NULL);
    IS(seen.capacity, 0);
    on_worker(raw_worker);
    for (int i = 2; i < 256; i++) IS(api->register_raw(self, numbered(i), NULL, handler, NULL), SCO_OK);
    IS(api->register_raw(self, "contract.x", NULL, handler, NULL), SCO_TOO_MANY);
}

#define QUERY(name, version, want, want_table)                 \
    do {                                                       \
        const void *table = &failures;                         \
        IS(api->query_service(name, version, &table), (want)); \
        IS(table, (want_table));                               \
    } while (0)

static void services(void) {
    const void *unreadable = (const void *)8;
    IS(api->provide_service(self, "contract", 0x20003, unreadable), SCO_OK);
    IS(api->provide_service(self, "contract.a.b", 0x10000, &plain), SCO_OK);
    IS(api->provide_service(self, "contract", 0x30000, &plain), SCO_BAD_ARG);
    IS(api->provide_service(self, "contract.x", 0x10000, NULL), SCO_BAD_ARG);
    IS(api->provide_service(self, "contractor", 0x10000, &plain), SCO_BAD_ARG);
    IS(api->provide_service(self, "contract..x", 0x10000, &plain), SCO_BAD_ARG);
    IS(api->has("contract"), 0);
    QUERY("contract", 0x20003, SCO_OK, unreadable);
    QUERY("contract", 0x20000, SCO_OK, unreadable);
    QUERY("contract", 0x20004, SCO_UNAVAILABLE, NULL);
    QUERY("contract", 0x10000, SCO_UNAVAILABLE, NULL);
    QUERY("game.vehicles", 0x10000, SCO_NOT_FOUND, NULL);
    QUERY(NULL, 0x10000, SCO_BAD_ARG, NULL);
    IS(api->query_service("contract", 0x20000, NULL), SCO_BAD_ARG);
    IS(api->release_service(self, NULL), SCO_BAD_ARG);
    IS(api->release_service(self, "contract"), SCO_OK);
    IS(api->release_service(self, "contract"), SCO_NOT_FOUND);
    QUERY("contract", 0x20000, SCO_NOT_FOUND, NULL);
}

/* At shutdown nothing new is admitted. */
static void stopping(void) {
    IS(api->run_on_game_thread(self, task, NULL), SCO_UNAVAILABLE);
    IS(api->subscribe(self, "late", listener, NULL), SCO_UNAVAILABLE);
    IS(api->register_raw(self, "contract.late", NULL, handler, NULL), SCO_UNAVAILABLE);
    IS(api->provide_service(self, "contract.late", 0x10000, &plain), SCO_UNAVAILABLE);
    REGISTER((void)0, SCO_UNAVAILABLE);
    INVOKE((void)0, SCO_UNAVAILABLE, -1, "");
    QUERY("contract.a.b", 0x10000, SCO_UNAVAILABLE, NULL);
}

static sco_result check(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size) {
#define GROUP(name) if (!strcmp(args[0].v.s, #name)) return name(), failures ? SCO_FAILED : SCO_OK
    GROUP(basics);
    GROUP(queue);
    GROUP(events);
    GROUP(registering);
    GROUP(listing);
    GROUP(invoking);
    GROUP(raw);
    GROUP(services);
    return SCO_NOT_FOUND;
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, SCO_API_MAJOR, SCO_API_MINOR, "contract", "1", NULL};
    return &info;
}

SCO_EXPORT sco_result sco_plugin_load(const sco_api *host, sco_plugin *handle) {
    sco_command c = {sizeof c, 0, "contract.check", NULL, NULL, NULL, &params[2], 1, sizeof *params, check, NULL};
    api = host;
    self = handle;
    return api->register_command(self, &c);
}

SCO_EXPORT void sco_plugin_unload(void) {
    stopping();
    api->log(self, SCO_LOG_INFO, "unload");
}
