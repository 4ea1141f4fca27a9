#include <abikit/chime.hpp>

using namespace abikit;

static Chime side;

struct Gain final : chime::ChimePlugin {
    explicit Gain(chime::HostClient to) : host(to) {}

    bool init() override {
        return host.get_extension<chime::HostLogClient>().log("made by " + host.fields().name), true;
    }
    void destroy() override { host.request_restart(), delete this; }
    bool activate(double rate, uint32_t) override {
        return rate > 0 && !host.get_extension<chime::HostMeterClient>().report(0);
    }
    void deactivate() override {}
    const void *get_extension(std::string_view id) override;

    int32_t process(const chime::Process &process) override {
        for (uint32_t i = 0; i < process.in_events.count(); i++) {
            const auto event = process.in_events.get(i);
            if (const auto *param = std::get_if<chime::ParamEvent>(&event)) gain = param->value;
            if (const auto *note = std::get_if<chime::NoteEvent>(&event); note && note->header.type == CHIME_NOTE_OFF)
                process.out_events.push(chime::TextEvent{{}, "key " + std::to_string(note->key)});
        }
        const Span<const float> in = process.inputs.at(0).channels.at(1);
        for (std::size_t i = 0; i < in.size(); i++)
            process.outputs.at(0).channels.at(0)[i] = in[i] * static_cast<float>(gain);
        return host.get_extension<chime::HostMeterClient>().report(1) ? 0 : 1;
    }

    chime::HostClient host;
    double gain = 1;
    chime::PluginTable<Gain> table{side, *this, {{"gain", "Gain", {}}, nullptr}};
};

static struct Params final : chime::PluginParams {
    uint32_t count(chime::ChimePlugin &) override { return 1; }
    std::optional<chime::ParamInfo> get_info(chime::ChimePlugin &, uint32_t) override {
        return chime::ParamInfo{7, "gain", 1};
    }
    std::optional<double> get_value(chime::ChimePlugin &plugin, uint32_t id) override {
        if (id != 7) throw std::out_of_range("no such parameter");
        return static_cast<Gain &>(plugin).gain;
    }
} params;
static const chime::PluginParamsTable params_table(side, params);

const void *Gain::get_extension(std::string_view id) {
    return id == CHIME_EXT_PARAMS_DRAFT ? params_table.get() : nullptr;
}

static struct Factory final : chime::Factory {
    uint32_t count() override { return 1; }
    std::optional<chime::Descriptor> describe(uint32_t) override {
        return chime::Descriptor{"gain", "Gain", {"mono", "effect"}};
    }
    chime::PluginClient create(chime::HostClient host, std::string_view id) override {
        return id == "gain" ? (new Gain(host))->table.get() : nullptr;
    }
} factory;
static const chime::FactoryTable factory_table(side, factory);

static struct Entry final : chime::PluginEntry {
    bool init(std::string_view path) override { return !path.empty(); }
    void deinit() override {}
    const void *get_factory(std::string_view) override { return factory_table.get(); }
} entry;
static const chime::PluginEntryTable entry_table(side, entry, {{1, 0}});

EXPORT const chime_plugin_entry chime_entry = *entry_table.get();
