#include <abikit/sco.hpp>

static abikit::Sco host;

// Logs when the last callable that holds it is destroyed.
static std::shared_ptr<void> token(const char *name) {
    return {nullptr, [name](void *) { host.log(std::string("freed ") + name); }};
}

static void start() {
    static abikit::Sco::Subscription first, second, third;
    first = host.subscribe("tick", [t = token("first")](const void *) {
        host.unsubscribe(first);
        host.unsubscribe(second);
        if (!host.unsubscribe(second)) host.log("first ran");
    });
    second = host.subscribe("tick", [](const void *) { host.log("second ran"); });
    third = host.subscribe("tick", [](const void *) {
        host.unsubscribe(third);
        throw std::runtime_error("third ran");
    });

    host.register_command({"lambdas.echo", "Echo", {{"text", SCO_ARG_STRING}}}, [](const sco_arg *args) { return args[0].v.s; });
    host.register_command({"lambdas.result"}, [](const sco_arg *) { return SCO_UNAVAILABLE; });
    host.register_command({"lambdas.fails"}, [](const sco_arg *) { throw abikit::Sco::Failure(SCO_NOT_FOUND, "no such ship"); });
    host.register_command({"lambdas.throws"}, [](const sco_arg *) { throw std::runtime_error("broken"); });
    host.register_command({"lambdas.work"}, [t = token("command")](const sco_arg *) {
        host.invoke("lambdas.fails", {}, [t = token("answer")](sco_result, const char *reply) { host.log(reply); });
        uint32_t size = 0;
        if (host->invoke_raw(host.self(), "lambdas.raw", nullptr, 0, nullptr, &size) == SCO_FAILED) host.log("raw failed");
        host.run_on_game_thread([t = token("task")] {
            host.subscribe("tick", [t = token("listener")](const void *) { host.log("ticking again"); });
        });
    });
    host.register_raw("lambdas.raw", nullptr, [](const void *, uint32_t, void *, uint32_t *) -> sco_result { throw 1; });
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query() {
    static const sco_plugin_info info = {sizeof info, 1, 0, "lambdas", "1", ""};
    return &info;
}
SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *self) { return host.load(api, self, start); }
SCO_EXPORT void sco_plugin_unload() { host.unload(); }
