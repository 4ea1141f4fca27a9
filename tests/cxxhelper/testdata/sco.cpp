#include <abikit/sco.hpp>
#include <abikit/sco_storage.hpp>

static abikit::Sco host;
using Args = abikit::Span<const abikit::Sco::Arg>;

// Logs when the last callable that holds it is destroyed.
static std::shared_ptr<void> token(const char *name) {
    return {nullptr, [name](void *) { host.log(std::string("freed ") + name); }};
}

static void start() {
    static abikit::Sco::Subscription first, second, third;
    first = host.subscribe("tick", [t = token("first")](const void *) {
        if (host.unsubscribe(first) && host.unsubscribe(second) && !host.unsubscribe(second)) host.log("first ran");
        if (host.unsubscribe("tick", second) != SCO_NOT_FOUND) host.log("second ran");
    });
    second = host.subscribe("tick", [](std::string_view, const void *) { host.log("second ran"); });
    third = host.subscribe("tick", [](std::string_view, const void *) {
        host.unsubscribe("tick", third);
        throw std::runtime_error("third ran");
    });
    for (int i = 0; i < 300; i++) host.subscribe(i % 3 == 0 ? "a" : i % 3 == 1 ? "b" : "c", [](std::string_view, const void *) {});

    abikit::Sco::Command echo{"lambdas.echo", "Echo"};
    echo.params = {abikit::Sco::Param{"text", SCO_ARG_STRING, nullptr}};
    echo.fn = [](Args args) { return args[0].s.value(); };
    host.register_command(echo);
    host.register_command({"lambdas.plain", "Plain", {{"who", SCO_ARG_STRING}}}, [](const sco_arg *args) { return args[0].v.s; });
    host.register_command({"lambdas.half", nullptr, {{"n", SCO_ARG_INT}}, nullptr, nullptr}, [](const sco_arg *args) {
        if (args[0].v.i % 2) throw abikit::Sco::Failure(SCO_BAD_ARG, "odd");
        return std::string(1, "0123"[args[0].v.i / 2]);
    });
    host.register_command({"lambdas.halves"}, [](const sco_arg *) {
        const auto hear = [](sco_result, const char *reply) { host.log(std::string("half is ") + reply + '\0' + "cut"); };
        const std::vector<sco_arg> two = {{SCO_ARG_INT, 0, {2}}};
        host.invoke("lambdas.half", two, hear);
        host.invoke("lambdas.half", {{SCO_ARG_INT, 0, {4}}}, hear);
        host.invoke("lambdas.half", {{SCO_ARG_INT, 6}}, hear);
        host.invoke("lambdas.half", {{SCO_ARG_INT, 7}}, hear);
        const abikit::Sco::Command a, b;
        return a.capability == b.capability && std::optional<std::string>() == a.capability && a.capability != "" ? SCO_OK : SCO_FAILED;
    });
    host.register_command({"lambdas.result"}, [](const sco_arg *) { return SCO_UNAVAILABLE; });
    host.register_command({"lambdas.fails"}, [](Args) { throw abikit::Sco::Failure(SCO_NOT_FOUND, "no such ship"); });
    host.register_command({"lambdas.throws"}, [](Args) { throw std::runtime_error("broken"); });
    host.register_command({"lambdas.work"}, [t = token("command")](Args) {
        host.invoke("lambdas.fails", {}, [t = token("answer")](sco_result, std::string_view reply) { host.log(reply); });
        std::byte room[4];
        abikit::Buffer<std::byte> out(room);
        if (host.invoke_raw("lambdas.twice", abikit::bytes_of("ab"), out) == SCO_OK && out.contents()[2] == std::byte{'a'}) host.log("raw fits");
        if (host.invoke_raw("lambdas.twice", abikit::bytes_of("abc"), out) == SCO_TOO_MANY && out.needed() == 6) host.log("raw needs 6");
        uint32_t size = 0;
        if (host->invoke_raw(host.self(), "lambdas.raw", nullptr, 0, nullptr, &size) == SCO_FAILED) host.log("raw failed");
        host.run_on_game_thread([t = token("task")] {
            host.subscribe("tick", [t = token("listener")](std::string_view, const void *) { host.log("ticking again"); });
        });
    });
    host.register_command({"lambdas.store"}, [](Args) {
        const auto found = host.query_service(SCO_STORAGE_NAME, SCO_STORAGE_VERSION_1_0);
        const abikit::sco_storage::StorageV1Client storage(host, static_cast<const sco_storage_v1 *>(*found), host.self());
        const auto cursor = storage.query("select ?", {{SCO_SQL_INT, 42}});
        abikit::sco_storage::SqlValue value;
        abikit::Buffer<std::byte> none;
        storage.step(*cursor);
        return storage.column(*cursor, 0, value, none) == SCO_OK && value.i == 42 ? storage.close(*cursor) : SCO_FAILED;
    });
    host.register_raw("lambdas.twice", nullptr, [](abikit::Span<const std::byte> in, abikit::Buffer<std::byte> &out) {
        std::vector<std::byte> twice(in.begin(), in.end());
        for (const std::byte b : in) twice.push_back(b);
        return out.put(twice) ? SCO_OK : SCO_TOO_MANY;
    });
    host.register_raw("lambdas.raw", nullptr, [](const void *, uint32_t, void *, uint32_t *) -> sco_result { throw 1; });
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query() {
    static const sco_plugin_info info = {sizeof info, 1, 0, "lambdas", "1", ""};
    return &info;
}
SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *self) { return host.load(api, self, start); }
SCO_EXPORT void sco_plugin_unload() { host.unload(); }
