// A Ready Up core on the generated C++ host, for the calls that ru.c times. It takes the
// plugin and the name of a call. Stubs has a method for every other member.
#include <abikit/readyup_host.hpp>

using namespace abikit;

struct Stubs : ru::Api {
    STUBS
};

struct Core final : Stubs {
    ru_handle register_console_command(Plugin &, std::string_view name, ru::CommandFn fn) override {
        if (name == "time") time = fn;
        return 1;
    }

    void log(Plugin &, Enum<ru_log_level>, std::string_view text) override {
        std::printf("%.*s\n", static_cast<int>(text.size()), text.data());
    }
    bool debug_enabled(Plugin &) override { return debug; }
    std::string current_map(Plugin &) override { return map; }

    int slot_for_steamid(Plugin &, uint64_t id) override {
        for (const ru::Player &player : players)
            if (player.steamid64 == id) return player.slot;
        return -1;
    }

    std::optional<ru::Player> get_player(Plugin &, int slot) override {
        for (const ru::Player &player : players)
            if (player.slot == slot) return player;
        return std::nullopt;
    }

    ru::CommandFn time;
    std::atomic<bool> debug{false};
    std::string map;
    std::vector<ru::Player> players = {{0, 7, {}, false, true, "Ada"}};
};

int main(int, char **argv) {
    Core core;
    ru::Host host;
    const ru::ApiTable table(host, core, {"bench"});
    host.load(argv[1], table);
    host.on_problem = [](const Problem &) { std::abort(); }; // a refused call would be cheap
    ru::CommandCtx command;
    command.argv = {"time", argv[2], "0", "0"};
    for (int i = 0; i < 20; i++) core.time(command);
}
