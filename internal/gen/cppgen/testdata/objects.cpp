// Takes builds of chime_plugin.cpp and rack.c.
#include <abikit/chime_host.hpp>
#include <abikit/rack_host.hpp>

using namespace abikit;

struct Studio final : chime::ChimeHost, chime::HostLog, chime::HostMeter, chime::InputEvents, chime::OutputEvents {
    const void *get_extension(std::string_view id) override {
        return id == CHIME_EXT_LOG ? static_cast<const void *>(logs.get()) : meters.get();
    }
    void request_restart() override { said += "restart;"; }
    void log(chime::ChimeHost &from, std::string_view text) override {
        static_cast<Studio &>(from).said.append(text).append(";");
    }
    bool report(chime::ChimeHost &, float) override { return true; }
    uint32_t count() override { return 2; }

    chime::EventVariant get(uint32_t index) override {
        if (index == 0) return chime::ParamEvent{{}, 7, 3};
        return chime::NoteEvent{{0, 0, CHIME_NOTE_OFF}, 60, 1};
    }

    bool push(const chime::EventVariant &event) override {
        return said += std::get<chime::TextEvent>(event).text + ";", true;
    }

    std::string said;
    chime::Host host;
    chime::HostLogTable<Studio> logs{host, *this};
    chime::HostMeterTable<Studio> meters{host, *this};
};

static void try_chime(const char *path) {
    Studio studio;
    studio.host.on_problem = [&](const Problem &p) {
        studio.said.append(p.where).append(p.kind == Problem::plugin_exception ? " threw;" : " refused;");
    };
    auto &library = studio.host.load(path);
    const auto factory = library.entry().get_factory<chime::FactoryClient>();
    EXPECT(factory.describe(0).value().features == std::vector<std::string>{"mono", "effect"});

    const chime::HostTable host(library, studio, {{1, 0}, nullptr, "studio"});
    const chime::InputEventsTable in_events(library, studio, {});
    const chime::OutputEventsTable out_events(library, studio, {});
    EXPECT(!factory.create(host.get(), "other"));
    {
        const auto gain = factory.create(host.get(), "gain"), second = factory.create(host.get(), "gain");
        EXPECT(gain->init() && gain->activate(48000, 2) && gain->fields().descriptor.name == "Gain");
        const float left[] = {0, 0}, right[] = {1, 2};
        float out[2];
        chime::Process process{2, {{{left, right}}}, {}, in_events.get(), out_events.get()};
        process.outputs.emplace_back().channels.emplace_back(out);
        EXPECT(gain->process(process) == 0 && out[0] == 3 && out[1] == 6);
        process.frames = 3;
        EXPECT(throws<std::length_error>("shorter", [&] { gain->process(process); }));

        const auto params = gain->get_extension<chime::PluginParamsClient>();
        EXPECT(params.get_info(0).value().name == "gain" && params.get_value(7) == 3 && !params.get_value(8));
        EXPECT(second->get_extension<chime::PluginParamsClient>().get_value(7) == 1);
    }
    EXPECT(
        studio.said ==
        "made by studio;chime_host_meter.report refused;key 60;chime_plugin_params.get_value threw;restart;restart;");

    const ThreadMark mark(chime::audio_thread);
    const chime_host copy = *host.get();
    EXPECT(studio.meters.get()->report(host.get(), 0) && !studio.meters.get()->report(&copy, 0));
    const chime_event cut = {sizeof cut, 0, 0, CHIME_TEXT};
    EXPECT(!out_events.get()->push(out_events.get(), &cut));
}

struct Lengths final : rack::Map {
    uint32_t map(std::string_view name) override { return static_cast<uint32_t>(name.size()); }
};

static void try_rack(const char *path) {
    rack::Host host;
    auto &library = host.load(path);
    const auto live = library.symbol<int (*)()>("rack_live");
    {
        Lengths lengths;
        const rack::MapTable map(library, lengths);
        const std::vector<rack::Feature> features = {{RACK_MAP_ID, const_cast<rack_map *>(map.get())}};
        const auto one = library.rack_describe(0);
        EXPECT(!library.rack_describe(1) && one.fields().port_names.at(0) == "out" && !one.instantiate(0, features));
        const auto unit = one.instantiate(48000, features);
        float port = 0;
        one.connect(unit, 0, &port);
        one.run(unit, 10);
        EXPECT(port == 40 && one.extension<rack::StateClient>().save(unit) == "saved" &&
               !one.offers(&rack_descriptor::activate));
        EXPECT(throws<std::invalid_argument>("connect", [&] { one.connect(unit, 1, &port); }));
        EXPECT(throws<Refused>("has no activate", [&] { one.activate(unit); }));

        const auto filter = library.rack_filter_new(2, 2);
        const double level = 0.5;
        double got = 0;
        std::string name;
        library.rack_filter_set(filter, &level, 1);
        library.rack_filter_get(filter, &got, 2);
        EXPECT(got == 3.5 && library.rack_filter_name(filter, name) == 0 && name == "blur" && live() == 2);
        std::vector<uint32_t> result(4);
        library.rack_filter_apply(filter, {1, 2, 3, 4}, result);
        EXPECT(result[3] == 4 && throws<std::length_error>("shorter", [&] {
                   library.rack_filter_apply(filter, {1, 2, 3}, result);
               }));
    }
    EXPECT(live() == 0 && library.rack_checksum(bytes_of("abcdefgh"), 2, 1) == 'h');
    EXPECT(throws<std::exception>("", [&] { library.rack_checksum({}, -1, -1); }));
    const float a[] = {1, 2}, b[] = {10, 20};
    float sum[2] = {};
    library.rack_mix({a, b}, sum);
    const rack::Point middle = library.rack_middle({{1, 2}, 8, 8}, {0, 0, 0.5});
    EXPECT(sum[1] == 22 && middle.x == 5 && middle.y == 2.5);
}

int main(int, char **argv) {
    try_chime(argv[1]);
    try_rack(argv[2]);
    return failures;
}
