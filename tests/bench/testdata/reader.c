/* Reads a thousand values or rows through sco.storage, and replies with their total size. */
#include <sco_storage.h>
#include <stdio.h>

static const sco_storage_v1 *db;
static sco_plugin *self;
static char keys[1000][8], value[1 << 16];

#define COMMAND(name) \
    static sco_result name(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size)

COMMAND(get) {
    int total = 0;
    for (int i = 0; i < 1000; i++) {
        uint32_t size = sizeof value;
        db->get(self, keys[i], value, &size);
        total += size;
    }
    return snprintf(reply, reply_size, "%d", total), SCO_OK;
}

static int read_rows(const char *sql, const sco_sql_value *params, uint32_t nparams) {
    int total = 0;
    uint64_t cursor;
    db->query(self, sql, params, nparams, &cursor);
    while (db->step(self, cursor) == SCO_OK) {
        sco_sql_value v;
        uint32_t size = sizeof value;
        db->column(self, cursor, 0, &v, value, &size);
        total += size;
    }
    db->close(self, cursor);
    return total;
}

COMMAND(lookup) {
    int total = 0;
    for (int i = 0; i < 1000; i++)
        total += read_rows("SELECT value FROM sco_kv WHERE key = ?", &(sco_sql_value){SCO_SQL_TEXT, 4, {.p = keys[i]}}, 1);
    return snprintf(reply, reply_size, "%d", total), SCO_OK;
}

COMMAND(scan) { return snprintf(reply, reply_size, "%d", read_rows("SELECT value FROM sco_kv", NULL, 0)), SCO_OK; }

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, SCO_API_MAJOR, SCO_API_MINOR, "reader", "1", NULL};
    return &info;
}

#define ADD(body) api->register_command(self, &(sco_command){.size = sizeof(sco_command), .name = "reader." #body, .fn = body})

SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *handle) {
    self = handle;
    for (int i = 0; i < 1000; i++) snprintf(keys[i], sizeof keys[i], "%d", 1000 + i);
    ADD(get), ADD(lookup), ADD(scan);
    sco_result r = api->query_service(SCO_STORAGE_NAME, SCO_STORAGE_VERSION_1_0, (const void **)&db);
    return r == SCO_OK ? db->put(self, keys[0], "", 0) : r;
}

SCO_EXPORT void sco_plugin_unload(void) {}
