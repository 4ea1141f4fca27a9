// Takes builds of desk.c: one that needs 1.0, one that needs 1.1, one for 2.0 and one that fails
// to start; a library that is no plugin; and two builds of desk_plugin.cpp.
#include <abikit/desk_host.hpp>

#include <csignal>

using namespace abikit;

struct Desk final : desk::Api {
    void on_cue(Plugin &, desk::CueFn fn) override { cue = fn; }
    void blackout(Plugin &) override {}
    void log(Plugin &, std::string_view) override {}

    std::optional<desk::Cue> peek(Plugin &, Span<const std::byte> name) override {
        return desk::Cue{7, {reinterpret_cast<const char *>(name.data()), name.size()}};
    }

    desk_lamp *hang(Plugin &) override { return reinterpret_cast<desk_lamp *>(this); }
    bool find(Plugin &, desk_lamp *) override { return true; }

    int set(Plugin &self, std::string_view lamp, float) override {
        if (lamp == "throw") throw std::runtime_error("no such lamp");
        if (lamp == "unload") self.unload();
        heard.append(lamp).append(";");
        return 10;
    }

    void say(Plugin &, std::string_view format, std::va_list rest) override {
        char line[80];
        std::vsnprintf(line, sizeof line, std::string(format).c_str(), rest);
        heard.append(line).append(";");
    }

    std::string told() { return std::exchange(heard, {}); }

    desk::CueFn cue;
    std::string heard;
};

struct Rig {
    explicit Rig(int minor) : host(minor) {
        host.on_problem = [this](const Problem &p) {
            impl.heard.append(p.where).append(p.kind >= Problem::host_exception ? p.what : " refused").append(";");
        };
    }

    Desk impl;
    desk::Host host;
    desk::ApiTable<Desk> table{host, impl};
};

static void crashed(int) {
    const Running now = running();
    std::printf("crashed in %s, in %s\n", now.plugin->name().c_str(), now.where);
    std::fflush(stdout);
    std::_Exit(failures);
}

static void nothing(desk_plugin *) {}

int main(int, char **argv) {
    const char *old = argv[1], *current = argv[2], *next = argv[3], *failing = argv[4], *stranger = argv[5];
    EXPECT(throws<std::invalid_argument>("there is no API 1.2: choose 1.0 to 1.1", [] { desk::Host host(2); }));
    desk::CueFn outlasting;
    {
        Rig r(0);
        EXPECT(throws<LoadError>("it needs API 1.1, and this host has 1.0", [&] { r.host.load(current, r.table); }));
        EXPECT(r.table.get()->size == DESK_API_SIZE_AT(0) && !r.table.get()->blackout && desk::filled(*r.table.get()));
        r.host.load(old, r.table);
        EXPECT(r.impl.told() == "started on 10000;" && r.impl.cue({1, "x"}) == 42);
        EXPECT(throws<std::logic_error>("only one table", [&] { desk::ApiTable second(r.host, r.impl); }));
        outlasting = r.impl.cue;
        r.host.load(argv[7], r.table); // whose lambda throws, on a host too old to have a log
        EXPECT(r.impl.cue({0, ""}) == -1 && r.impl.told() == "on_cueits own kind;");
    }
    EXPECT(!outlasting && outlasting({1, "x"}) == -1);

    Rig r(1);
    EXPECT(throws<LoadError>("it needs API 2.0", [&] { r.host.load(next, r.table); }));
    EXPECT(throws<LoadError>("it does not export desk_describe", [&] { r.host.load(stranger, r.table); }));
    EXPECT(throws<LoadError>("nowhere.so: ", [&] { r.host.load("nowhere.so", r.table); }));
    EXPECT(r.impl.told().empty());
    EXPECT(throws<LoadError>("desk_start failed with 7", [&] { r.host.load(failing, r.table); }));
    EXPECT(r.impl.told() == "started on 10001;closed;" && !r.impl.cue && r.impl.cue({1, "x"}) == -1);

    EXPECT(throws<LoadError>("its own kind", [&] { r.host.load(argv[6], r.table); }));

    // It gets this program's copies of the inline functions that both have.
    auto &unhidden = r.host.load(argv[7], r.table);
    EXPECT(r.impl.cue({5, ""}) == 5);
    unhidden.desk_later([] {});
    EXPECT(r.impl.told() == "freed;");
    unhidden.unload();

    auto &plugin = r.host.load(current, r.table);
    EXPECT(throws<LoadError>("loaded already", [&] { r.host.load(current, r.table); }));
    EXPECT(r.impl.told() == "started on 10001;" && r.impl.cue({1, "x"}) == 'x' && !running().plugin);
    EXPECT(r.impl.cue({2, ""}) == -1 && r.impl.told() == "desk_api.setno such lamp;");

    std::string seen;
    const auto see = [&](const desk::Cue &cue) { return seen += cue.name + ",", 10; };
    EXPECT(plugin.desk_each(see, [&] { seen += "end"; }) == 19 && seen == "first,,end");
    EXPECT(throws<std::range_error>("first", [&] {
        plugin.desk_each([](const desk::Cue &cue) -> int { throw std::range_error(cue.name); }, [] {});
    }));
    EXPECT(plugin.desk_each([](const desk::Cue &) -> int { throw Failure(3, ""); }, [] {}) == 5);
    EXPECT(throws<std::invalid_argument>("desk_each", [&] { plugin.desk_each(see, nullptr); }));
    auto runs = std::make_shared<int>();
    plugin.desk_later([runs] { ++*runs; });
    EXPECT(*runs == 1 && runs.use_count() == 1);
    EXPECT(throws<Refused>("has no desk_absent", [&] { plugin.desk_absent(); }));

    // Its own callback unloads it, and runs to the end first.
    EXPECT(r.impl.cue({3, ""}) == 20 && r.impl.told() == "unload;late;stopped;closed;");
    EXPECT(!plugin.loaded() && throws<Refused>("after its plugin unloaded", [&] { plugin.desk_later([] {}); }));

    for (const char *name : {"leaves its lamp", "gets the same address"}) {
        Plugin &adopted = r.host.adopt(name);
        const desk_api *api = r.table.get(adopted);
        EXPECT(api->find(api->self, api->hang(api->self)));
        desk_cue cue = {sizeof cue + 8, 1, nullptr};
        EXPECT(api->peek(api->self, "ab", 2, &cue) && cue.size == sizeof cue + 8 && cue.name == std::string("ab"));
        EXPECT(!api->peek(api->self, "a\0b", 3, &cue) && cue.size == sizeof cue + 8 && cue.number == 0 && !cue.name);
        adopted.unload();
    }

    desk_api by_hand = *r.table.get();
    by_hand.blackout = nullptr;
    EXPECT(throws<std::logic_error>("desk_api.blackout is NULL", [&] { desk::filled(by_hand); }));
    by_hand.blackout = nothing;
    EXPECT(desk::filled(by_hand));

    r.host.load(old, r.table);
    std::signal(SIGSEGV, crashed);
    r.impl.cue({4, ""});
    return 1;
}
