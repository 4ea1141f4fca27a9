// A lighting desk: it loads the plugins that its command line names, and runs two cues.
#include <abikit/lumen_host.hpp>

#include <iostream>
#include <map>

namespace lumen = abikit::lumen;

// One method for each function of lumen_desk. Calls arrive with the spec's checks passed.
class Desk final : public lumen::Desk {
public:
    bool set_level(abikit::Plugin &self, std::string_view lamp, float level) override {
        const auto found = levels_.find(lamp);
        if (found == levels_.end()) return false;
        found->second = level;
        std::cout << self.name() << " sets " << lamp << " to " << level << '\n';
        return true;
    }

    void on_cue(abikit::Plugin &, lumen::CueFn fn) override { listeners_.push_back(std::move(fn)); }

    // The callback of a plugin that has unloaded does nothing.
    void run(int cue) {
        const auto listeners = listeners_; // a listener may add another
        for (const auto &listener : listeners) listener(cue);
    }

private:
    std::map<std::string, float, std::less<>> levels_ = {{"spot", 0.0f}, {"wash", 0.0f}};
    std::vector<lumen::CueFn> listeners_;
};

int main(int argc, char **argv) {
    Desk desk;
    lumen::Host host;
    const lumen::DeskTable table(host, desk);

    int status = 0;
    std::vector<lumen::Loaded *> plugins;
    for (int i = 1; i < argc; i++) {
        try {
            plugins.push_back(&host.load(argv[i], table));
            std::cout << "loaded " << plugins.back()->lumen_describe().name << '\n';
        } catch (const abikit::LoadError &e) {
            std::cerr << e.what() << '\n';
            status = 1;
        }
    }

    desk.run(1);
    if (!plugins.empty()) plugins.front()->unload();
    desk.run(2);
    return status; // the table's destructor unloads the rest
}
