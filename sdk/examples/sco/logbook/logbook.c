/* Keeps notes in a table of its own, as many as its "keep" setting says. */
#include <sco_settings.h>
#include <sco_storage.h>
#include <stdio.h>
#include <string.h>

static sco_plugin *self;
static const sco_settings_v1 *settings;
static const sco_storage_v1 *storage;

/* Adds a note and drops the oldest, in one transaction. */
static sco_result add(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size) {
    (void)nargs, (void)ctx;
    sco_sql_value note = {.type = SCO_SQL_TEXT, .size = (uint32_t)strlen(args[0].v.s), .v.p = args[0].v.s};
    sco_sql_value keep = {.type = SCO_SQL_INT};
    int64_t dropped = 0;

    sco_result r = settings->get_int(self, "keep", &keep.v.i);
    if (r == SCO_OK) r = storage->begin(self);
    if (r == SCO_OK) r = storage->exec(self, "INSERT INTO notes (text) VALUES (?)", &note, 1, NULL);
    if (r == SCO_OK) r = storage->exec(self, "DELETE FROM notes WHERE id <= last_insert_rowid() - ?", &keep, 1, &dropped);
    if (r == SCO_OK) r = storage->commit(self);
    if (r != SCO_OK) {
        storage->last_error(self, reply, &reply_size);
        storage->rollback(self);
        return r;
    }
    snprintf(reply, reply_size, "noted, %d dropped", (int)dropped);
    return SCO_OK;
}

/* Replies with as much of the notes as fits, newest first. */
static sco_result list(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size) {
    (void)args, (void)nargs, (void)ctx;
    uint64_t cursor;
    sco_result r = storage->query(self, "SELECT text FROM notes ORDER BY id DESC", NULL, 0, &cursor);
    if (r != SCO_OK) return r;

    uint32_t used = 0;
    while ((r = storage->step(self, cursor)) == SCO_OK) {
        sco_sql_value note;
        uint32_t size = reply_size - used; /* in: the room left; out: the bytes written, with the NUL */
        if (storage->column(self, cursor, 0, &note, reply + used, &size) != SCO_OK) break;
        if (used > 0) reply[used - 1] = ';';
        used += size;
    }
    storage->close(self, cursor);
    return r == SCO_NOT_FOUND ? SCO_OK : r;
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, 1, 1, "logbook", "1.0.0", NULL};
    return &info;
}

SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *handle) {
    static const sco_arg_def note = {.name = "note", .type = SCO_ARG_STRING};
    static const sco_command add_command = {
        .size = sizeof add_command, .name = "logbook.add", .title = "Add a note", .fn = add,
        .args = &note, .nargs = 1, .arg_def_size = sizeof note,
    };
    static const sco_command list_command = {.size = sizeof list_command, .name = "logbook.list", .title = "List the notes", .fn = list};

    self = handle;
    sco_result r = api->query_service(SCO_SETTINGS_NAME, SCO_SETTINGS_VERSION_1_0, (const void **)&settings);
    if (r == SCO_OK) r = api->query_service(SCO_STORAGE_NAME, SCO_STORAGE_VERSION_1_0, (const void **)&storage);
    if (r == SCO_OK) r = storage->exec(self, "CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, text TEXT NOT NULL)", NULL, 0, NULL);
    if (r == SCO_OK) r = api->register_command(self, &add_command);
    if (r == SCO_OK) r = api->register_command(self, &list_command);
    return r;
}

/* Each note is on disk once it is added, so nothing is left to save. */
SCO_EXPORT void sco_plugin_unload(void) {}
