/* Makes the storage calls that a test lists, one a line, and logs what each answers.
 * puppet.lua does the same. */
#include <sco_settings.h>
#include <sco_storage.h>
#include <stdio.h>
#include <string.h>

static const sco_api *host;
static const sco_storage_v1 *db;
static const sco_settings_v1 *settings;
static sco_plugin *self;
static char value[SCO_STORAGE_MAX_VALUE + 1], answer[1025];
static uint64_t scanning;

static sco_result rows(const char *sql) {
    uint64_t cursor;
    long count = 0, sum = 0;
    sco_result result = db->query(self, sql, NULL, 0, &cursor);
    while (result == SCO_OK && (result = db->step(self, cursor)) == SCO_OK) {
        sco_sql_value v;
        result = db->column(self, cursor, 0, &v, NULL, NULL);
        count++, sum += v.v.i;
    }
    db->close(self, cursor);
    sprintf(answer, "%ld %ld", count, sum);
    return result == SCO_NOT_FOUND ? SCO_OK : result;
}

static sco_result call(const char *verb, const char *text) {
    char key[256];
    uint32_t size = sizeof value - 1;
    int64_t changes = 0;
    sco_result result;
    if (!strcmp(verb, "begin")) return db->begin(self);
    if (!strcmp(verb, "commit")) return db->commit(self);
    if (!strcmp(verb, "rollback")) return db->rollback(self);
    if (!strcmp(verb, "del")) return db->del(self, text);
    if (!strcmp(verb, "rows")) return rows(text);
    if (!strcmp(verb, "put")) {
        sscanf(text, "%s %s %u", key, value, &size);
        size_t tag = strlen(value);
        memset(value + tag, ' ', size);
        return db->put(self, key, value, tag + size);
    }
    if (!strcmp(verb, "get")) {
        result = db->get(self, text, value, &size);
        value[size] = 0;
        sprintf(answer, "%.*s %u", (int)strcspn(value, " "), value, size / 1024);
        return result;
    }
    if (!strcmp(verb, "exec")) {
        result = db->exec(self, text, NULL, 0, &changes);
        sprintf(answer, "%ld", (long)changes);
        return result;
    }
    if (!strcmp(verb, "scan")) { /* The calls that follow are made with a cursor open. */
        result = db->query(self, text, NULL, 0, &scanning);
        return result == SCO_OK ? db->step(self, scanning) : result;
    }
    return *(volatile sco_result *)NULL; /* raise */
}

static sco_result obey(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size) {
    static const char *const names[] = {[SCO_OK] = "ok", [SCO_NOT_FOUND] = "not_found", [SCO_BAD_ARG] = "bad_arg",
                                        [SCO_TOO_MANY] = "too_many", [SCO_FAILED] = "failed"};
    for (const char *line = args[0].v.s; *line; line += strcspn(line, "\n") + 1) {
        char verb[16], text[4096] = "", told[1100];
        uint32_t size = sizeof answer;
        sscanf(line, "%s%*[ ]%[^\n]", verb, text);
        *answer = 0;
        sco_result result = call(verb, text);
        if (result == SCO_NOT_FOUND) *answer = 0;
        else if (result != SCO_OK) db->last_error(self, answer, &size);
        sprintf(told, "told %s %s", names[result], answer);
        host->log(self, SCO_LOG_INFO, told);
    }
    db->close(self, scanning);
    return SCO_OK;
}

static sco_result speed(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size) {
    int64_t n = 0;
    sco_result result = settings->get_int(self, "speed", &n);
    snprintf(reply, reply_size, "%d", (int)n);
    return result;
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, SCO_API_MAJOR, SCO_API_MINOR, "p", "1", NULL};
    return &info;
}

SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *handle) {
    static const sco_arg_def lines = {.name = "lines", .type = SCO_ARG_STRING};
    host = api, self = handle;
    api->register_command(self, &(sco_command){.size = sizeof(sco_command), .name = "p.obey", .fn = obey,
                                               .args = &lines, .nargs = 1, .arg_def_size = sizeof lines});
    api->register_command(self, &(sco_command){.size = sizeof(sco_command), .name = "p.speed", .fn = speed});
    api->query_service(SCO_SETTINGS_NAME, SCO_SETTINGS_VERSION_1_0, (const void **)&settings);
    return api->query_service(SCO_STORAGE_NAME, SCO_STORAGE_VERSION_1_0, (const void **)&db);
}

SCO_EXPORT void sco_plugin_unload(void) {}
