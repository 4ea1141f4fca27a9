/* Uses the headers as plugins and hosts do, as C and as C++. main returns the
 * line of the first check that fails. */
#include <readyup/whitelist_iface.h>
#include <readyup/selftest_iface.h>
#include <readyup/plugin_api.h>
#include <sco_storage.h>

/* A later minor may append to any struct that is filled in below. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define CHECK(condition) do { if (!(condition)) return __LINE__; } while (0)

#ifdef __cplusplus
#define ENTRY extern "C"
#else
#define ENTRY
#endif

/* Short names are the plugin's own. */
typedef int State;
typedef int Reply;
static State index, g_api;

static const ru_plugin_info info = {sizeof(ru_plugin_info), READYUP_PLUGIN_API_VERSION, "demo", "1", NULL, NULL};
ENTRY READYUP_PLUGIN_EXPORT const ru_plugin_info *readyup_plugin_info(void) { return &info; }

static const sco_plugin_info sco_info = {sizeof(sco_plugin_info), SCO_API_MAJOR, SCO_API_MINOR, "demo", NULL, NULL};
SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) { return &sco_info; }

static int logged;
static void count_log(ru_plugin *self, int level, const char *msg) {
    (void)self, (void)level;
    for (logged = 0; msg[logged]; logged++) {}
}
static ru_handle give_seven(ru_plugin *self, ru_tick_fn fn, void *user) {
    (void)self, (void)fn, (void)user;
    return 7;
}

static ru_api host;

static int sizes(void) {
    const ru_api *api = &host, *none = NULL;
    ru_tick_info tick = {RU_TICK_INFO_SIZE_AT(19), 1, 2.0, 1, 3.5};
    double time = -1;
    int simulating = 0;

    host.on_frame = give_seven;
    host.struct_size = RU_API_SIZE_AT(1);
    CHECK(RU_API_HAS(api, stash_get) && !RU_API_HAS(api, log_untagged) && !RU_API_HAS(none, log));
    CHECK(!ru_api_on_frame(api) && !ru_api_on_frame(none));
    host.struct_size = offsetof(ru_api, on_frame) + 7;
    CHECK(!RU_API_HAS(api, on_frame) && !ru_api_on_frame(api));
    host.struct_size++;
    CHECK(RU_API_HAS(api, on_frame) && ru_api_on_frame(api)(NULL, NULL, NULL) == 7);

    CHECK(RU_API_HAS(&tick, simulating) && !RU_API_HAS(&tick, game_time));
    CHECK(ru_tick_info_simulating(&tick, &simulating) && simulating == 1);
    CHECK(!ru_tick_info_game_time(&tick, &time) && time < 0);
    tick.struct_size = sizeof tick;
    CHECK(ru_tick_info_game_time(&tick, &time) && time > 3);
    CHECK(RU_PLAYER_SIZE_AT(0) == 0);
    return 0;
}

static int padding(void) {
    ru_player player = {sizeof(ru_player), 1, 2, RU_TEAM_CT, 0, 1, "Ada", 42};
    const ru_api *none = NULL;
    int userid = 0;

    host.api_version = 0x10001;
    CHECK(RU_API_HAS(&player, userid) && RU_API_HAS(&player, name));
    CHECK(!RU_API_HAS_BY_VERSION(&host, ru_player, userid) && RU_API_HAS_BY_VERSION(&host, ru_player, name));
    CHECK(!ru_player_userid(&host, &player, &userid) && !RU_API_HAS_BY_VERSION(none, ru_api, log));
    host.api_version = 0x10002;
    CHECK(ru_player_userid(&host, &player, &userid) && userid == 42);
    return 0;
}

static int copies(void) {
    ru_tick_info theirs = {24, 5, 6.0, 1, 7.0}, ours = {0, 9, 9.0, 9, 9.0};

    ru_tick_info_copy_in(&ours, &theirs);
    CHECK(ours.struct_size == 24 && ours.frame == 5 && ours.simulating == 0 && ours.game_time < 1);
    theirs.struct_size = 4096; /* from a later minor */
    ru_tick_info_copy_in(&ours, &theirs);
    CHECK(ours.struct_size == sizeof ours && ours.game_time > 6);

    ours.frame = 8, ours.simulating = 0, theirs.struct_size = 24;
    ru_tick_info_copy_out(&theirs, &ours);
    CHECK(theirs.struct_size == 24 && theirs.frame == 8 && theirs.simulating == 1);
    theirs.struct_size = 4096;
    ru_tick_info_copy_out(&theirs, &ours);
    CHECK(theirs.struct_size == 4096 && theirs.simulating == 0);
    return 0;
}

static int gates(void) {
    ru_plugin_info asks = info;
    sco_plugin_info sco_asks = sco_info;

    asks.api_version = 0x10006;
    CHECK(ru_gate_plugin(&asks, 1, 6) == RU_GATE_OK && ru_gate_plugin(&asks, 1, 22) == RU_GATE_OK);
    CHECK(ru_gate_plugin(&asks, 1, 5) == RU_GATE_NEWER_MINOR);
    CHECK(ru_gate_plugin(&asks, 2, 9) == RU_GATE_OTHER_MAJOR && ru_gate_plugin(&asks, 0, 9) == RU_GATE_OTHER_MAJOR);
    CHECK(ru_gate_plugin(NULL, 1, 6) == RU_GATE_NO_INFO);
    asks.name = NULL;
    CHECK(ru_gate_plugin(&asks, 1, 6) == RU_GATE_INCOMPLETE_INFO);
    asks.struct_size = 39;
    CHECK(ru_gate_plugin(&asks, 1, 6) == RU_GATE_SHORT_INFO);
    CHECK(ru_gate_reason(RU_GATE_NEWER_MINOR) != ru_gate_reason(RU_GATE_OTHER_MAJOR));

    sco_asks.api_minor = 1;
    CHECK(sco_gate_plugin(&sco_asks, 1, 1) == SCO_GATE_OK && sco_gate_plugin(&sco_asks, 1, 0) == SCO_GATE_NEWER_MINOR);
    sco_asks.api_major = 2;
    CHECK(sco_gate_plugin(&sco_asks, 1, 1) == SCO_GATE_OTHER_MAJOR);
    return 0;
}

static int the_rest(void) {
    const ru_whitelist_v1 older_source = {sizeof(ru_whitelist_v1), NULL, NULL, NULL, NULL};
    const sco_storage_v1 *storage = NULL;
    const char name[] = RU_SELFTEST_IFACE_PREFIX "demo";

    CHECK(RU_API_HAS(&older_source, is_guest) && !ru_whitelist_v1_is_guest(&older_source));
    CHECK(!SCO_API_HAS(storage, next_table) && sizeof name == 22 && index + g_api == 0);
    CHECK(RU_API_VERSION_MAJOR(0x20003) == 2 && RU_API_VERSION_MINOR(0x20003) == 3);
    host.log = count_log;
    ru_logf(&host, RU_LOG_WARN, "%zu", sizeof(Reply));
    CHECK(logged == 1);
    ru_logf(&host, RU_LOG_WARN, "%2000d", 1);
    CHECK(logged == 1023);
    return 0;
}

int main(void) {
    int (*const checks[])(void) = {sizes, padding, copies, gates, the_rest};
    int line = 0;
    for (size_t i = 0; i < sizeof checks / sizeof *checks && !line; i++) line = checks[i]();
    return line;
}
