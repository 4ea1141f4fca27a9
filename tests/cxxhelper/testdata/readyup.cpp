#include <abikit/readyup.hpp>
#include <abikit/ru_selftest.hpp>

#include <thread>

static abikit::ReadyUp host;

// Logs when the last callable that holds it is destroyed.
static std::shared_ptr<void> token(const char *name) {
    return {nullptr, [name](void *) { host.log(std::string("freed ") + name); }};
}

struct Checks final : abikit::ru_selftest::SelftestIfaceV1 {
    void run(abikit::ru_selftest::SelftestAddFn add) override { add("OK", "config", "is served from C++"); }
};
static Checks checks;
static const abikit::ru_selftest::SelftestIfaceV1Table table(host, checks);

// The other lambdas take the C arguments.
static void typed(const abikit::ReadyUp::CommandCtx &ctx) {
    const auto player = host.get_player(0);
    if (ctx.is_console && player && player->name == ctx.argv.at(1) && !host.get_player(9)) host.log("found " + player->name);
    host.stash_put("long", abikit::bytes_of(std::string(1000, 'x')));
    if (!host.stash_get("none") && host.stash_get("long").value().size() == 1000) host.log("the stash came back whole");
    if (host.ev_get_int(nullptr, "key", 7) == 7) host.log(RU_LOG_WARN, "got the fallback");
    host.chat_all(std::string("cut\0short", 9), 0);
}

// What a host hears from an admin provider that throws.
static int opinion() {
    static ru_admin_provider_fn ask;
    static void *context;
    ru_api copy = *host.api();
    copy.set_admin_provider = [](ru_plugin *, ru_admin_provider_fn fn, void *user) { return ask = fn, context = user, 1; };
    abikit::ru::ApiClient(host, &copy).set_admin_provider([](uint64_t) -> int { throw std::runtime_error("unsure"); });
    return ask(context, 1);
}

static void start() {
    host.register_console_command("opinion", [](const ru_command_ctx *) { host.log(opinion() == -1 ? "no opinion" : "an opinion"); });
    host.register_console_command("typed", typed);
    static ru_handle once;
    once = host.on_tick([t = token("tick"), kept = std::string(40, 'k')](const ru_tick_info *) {
        host.unregister(once);
        host.log("still holding " + kept);
    });
    host.register_console_command("throws", [](const ru_command_ctx *c) {
        if (c->argc > 1) throw 42;
        throw std::runtime_error("100%s broken");
    });
    host.register_console_command_ex("taken", 0, [](const ru_command_ctx *) {
        host.register_console_command("taken", [t = token("duplicate")](const ru_command_ctx *) {});
    });
    host.register_ru_subcommand("work", [t = token("command")](const ru_command_ctx *) {
        std::thread([] {
            host.post_to_game_thread([t = token("task"), owned = std::unique_ptr<int>(new int(7))] {
                if (*owned == 7) host.log("task ran");
            });
        }).join();
        host.cvar_query("sv_fun", [](const char *, const char *value) { host.log(std::string("sv_fun is ") + value); });
    });
    host.register_chat_command(".players", [](const ru_command_ctx *) {
        if (host.for_each_player([](const ru_player *) { return false; }) == 1) host.log("stopped early");
        host.for_each_player([](const ru_player *p) { throw std::runtime_error(p->name); });
    });
    host.register_chat_command_ex(".admin", 0, [](const ru_command_ctx *c) {
        host.log(host->is_admin(host->self, c->steamid64) == 1 ? "is an admin" : "is no admin");
    });
    host.set_admin_provider([t = token("first provider")](uint64_t) { return 0; });
    host.set_admin_provider([](uint64_t id) { return id == 11 ? 1 : throw std::runtime_error("unknown id"); });
    host.filter_client_command("kill", [](int slot, uint64_t, const char *, int, const char *const *) {
        host.log("filtered");
        return slot == 0;
    });
    host.subscribe(RU_EVENT_MAP_START, [](const ru_event *e) { host.log(std::string("map ") + e->map); });
    host.subscribe_game_event("boom", [](const char *name, const ru_game_event *) { host.log(std::string("heard ") + name); });
    host.subscribe_log_line([](const char *) {});
    host.provide_interface(RU_SELFTEST_IFACE_PREFIX "lambdas", RU_SELFTEST_IFACE_VERSION, const_cast<ru_selftest_iface_v1 *>(table.get()));
    host.on_frame([frames = 0](const ru_tick_info *) mutable {
        if (++frames == 2) host.log("second frame");
    });
}

extern "C" {
READYUP_PLUGIN_EXPORT const ru_plugin_info *readyup_plugin_info() {
    static const ru_plugin_info info = {sizeof info, 1u << 16, "lambdas", "1", "", ""};
    return &info;
}
READYUP_PLUGIN_EXPORT int readyup_plugin_load(const ru_api *api, uint32_t) { return host.load(api, start); }
READYUP_PLUGIN_EXPORT void readyup_plugin_unload() {
    host.unload([] { throw std::logic_error("bad goodbye"); });
}
}
