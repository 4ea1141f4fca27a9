/* Checks what only C can see of sco.storage: buffers, sizes and NULLs. */
#include <sco_storage.h>
#include <stdio.h>
#include <string.h>

static const sco_storage_v1 *db;
static sco_plugin *self;

#define CHECK(condition) \
    if (!(condition)) return snprintf(reply, reply_size, "line %d: %s", __LINE__, #condition), SCO_FAILED
#define COMMAND(name) \
    static sco_result name(const sco_arg *args, uint32_t nargs, void *ctx, char *reply, uint32_t reply_size)

COMMAND(keys) {
    char buf[8] = "-------";
    uint32_t n = 0;
    CHECK(db->size == 144);
    CHECK(db->put(self, "k", "hello", 5) == SCO_OK && db->put(self, "empty", NULL, 0) == SCO_OK);
    CHECK(db->get(self, "k", NULL, &n) == SCO_TOO_MANY && n == 5);
    n = 4;
    CHECK(db->get(self, "k", buf, &n) == SCO_TOO_MANY && n == 5 && buf[0] == '-');
    CHECK(db->get(self, "k", buf, &n) == SCO_OK && n == 5 && !strcmp(buf, "hello--"));
    CHECK(db->get(self, "absent", buf, &n) == SCO_NOT_FOUND && n == 0);
    CHECK(db->get(self, "empty", NULL, &n) == SCO_OK && n == 0);
    n = 5;
    CHECK(db->get(self, "k", NULL, &n) == SCO_BAD_ARG && n == 0 && db->get(self, "k", buf, NULL) == SCO_BAD_ARG);
    CHECK(db->put(self, "k", NULL, 1) == SCO_BAD_ARG && db->put(self, "k", buf, SCO_STORAGE_MAX_VALUE + 1) == SCO_BAD_ARG);
    CHECK(db->put(self, "", buf, 1) == SCO_BAD_ARG && db->put((sco_plugin *)buf, "k", buf, 1) == SCO_BAD_ARG);
    CHECK(db->next_key(self, NULL, NULL, buf, &n) == SCO_TOO_MANY && n == 6);
    CHECK(db->next_key(self, NULL, NULL, buf, &n) == SCO_OK && n == 6 && !strcmp(buf, "empty"));
    CHECK(db->next_key(self, "", buf, buf, &n) == SCO_OK && n == 2 && !strcmp(buf, "k"));
    CHECK(db->next_key(self, "", "", buf, &n) == SCO_BAD_ARG && n == 0);
    n = sizeof buf;
    CHECK(db->last_error(self, buf, &n) == SCO_OK && n == 1 && !buf[0]);
    return SCO_OK;
}

COMMAND(columns) {
    sco_sql_value v, in[] = {{SCO_SQL_TEXT, 2, {.p = "abc"}}, {SCO_SQL_BLOB, 0, {.p = NULL}}, {SCO_SQL_FLOAT, 0, {.f = 1.5}}};
    char buf[8] = "-------";
    uint32_t n = 2;
    uint64_t c = 7;
    CHECK(db->query(self, "SELECT ?", in, 2, &c) == SCO_BAD_ARG && c == 0);
    CHECK(db->query(self, "SELECT ? AS first, ?, ?", in, 3, &c) == SCO_OK && c != 0);
    CHECK(db->column(self, c, 0, &v, NULL, NULL) == SCO_BAD_ARG);
    CHECK(db->column_name(self, c, 0, buf, &n) == SCO_TOO_MANY && n == 6);
    CHECK(db->step(self, c) == SCO_OK);
    CHECK(db->column(self, c, 0, &v, NULL, NULL) == SCO_OK && v.type == SCO_SQL_TEXT && v.size == 2 && !v.v.p);
    n = 2, v.size = 0;
    CHECK(db->column(self, c, 0, &v, buf, &n) == SCO_TOO_MANY && n == 3 && v.size == 2 && buf[0] == '-');
    CHECK(db->column(self, c, 0, &v, buf, &n) == SCO_OK && n == 3 && !strcmp(buf, "ab"));
    CHECK(db->column(self, c, 2, &v, buf, &n) == SCO_OK && v.type == SCO_SQL_FLOAT && v.v.f == 1.5 && n == 0);
    CHECK(v.size == 0);
    CHECK(db->column(self, c, 1, &v, NULL, &n) == SCO_OK && v.type == SCO_SQL_BLOB && v.size == 0 && !v.v.p);
    CHECK(db->column(self, c, 3, &v, NULL, NULL) == SCO_BAD_ARG && db->close(self, c) == SCO_OK);
    in[0].v.p = NULL;
    CHECK(db->exec(self, "SELECT ?", in, 1, NULL) == SCO_BAD_ARG);
    in[0].type = 9;
    CHECK(db->exec(self, "SELECT ?", in, 1, NULL) == SCO_BAD_ARG);
    return SCO_OK;
}

COMMAND(schema) {
    char name[8] = "-", type[8] = "-";
    uint32_t index = 0, name_size = 8, type_size = 4, flags = 99;
    CHECK(db->exec(self, "CREATE TABLE t (id TEXT NOT NULL)", NULL, 0, NULL) == SCO_OK);
    CHECK(db->next_column(self, "u", &index, name, &name_size, type, &type_size, &flags) == SCO_NOT_FOUND);
    CHECK(index == 0 && name_size == 8 && type_size == 4 && flags == 99);
    CHECK(db->next_column(self, "t", &index, name, &name_size, type, &type_size, &flags) == SCO_TOO_MANY);
    CHECK(index == 0 && name_size == 3 && type_size == 5 && !strcmp(name, "id") && type[0] == '-' && flags == 99);
    uint32_t no_room = 0, no_type_room = 0, kind = 99;
    CHECK(db->next_column(self, "t", &index, NULL, &no_room, NULL, &no_type_room, &flags) == SCO_TOO_MANY);
    CHECK(index == 0 && no_room == 3 && no_type_room == 0 && flags == 99);
    no_room = 0;
    CHECK(db->next_table(self, NULL, NULL, &no_room, &kind) == SCO_TOO_MANY && no_room == 2 && kind == 99);
    CHECK(db->next_column(self, "t", &index, name, &name_size, type, &type_size, &flags) == SCO_OK);
    CHECK(index == 1 && !strcmp(name, "id") && !strcmp(type, "TEXT") && flags == SCO_STORAGE_COLUMN_NOTNULL);
    return SCO_OK;
}

COMMAND(open_transaction) {
    uint64_t cursor;
    CHECK(db->put(self, "k", "old", 3) == SCO_OK);
    CHECK(db->begin(self) == SCO_OK && db->put(self, "k", "new", 3) == SCO_OK);
    CHECK(db->query(self, "SELECT * FROM sco_kv", NULL, 0, &cursor) == SCO_OK && db->step(self, cursor) == SCO_OK);
    return SCO_OK;
}

COMMAND(show) { return db->get(self, "k", reply, &reply_size); }
COMMAND(crash) { return **(sco_result *volatile *)&ctx; }
COMMAND(wild_value) { return db->put(self, "k", (void *)4096, 100); }
COMMAND(wild_buffer) { return db->get(self, "k", (void *)4096, &reply_size); }

/* These pass the address of a field of a NULL struct. */
#define NEAR_NULL ((void *)16)
COMMAND(low_value) { return db->put(self, "k", NEAR_NULL, 100); }
COMMAND(low_buffer) { return db->get(self, "k", NEAR_NULL, &reply_size); }
COMMAND(low_size) { return db->get(self, "k", reply, NEAR_NULL); }
COMMAND(low_param) { return db->exec(self, "SELECT ?", &(sco_sql_value){SCO_SQL_BLOB, 8, {.p = NEAR_NULL}}, 1, NULL); }
COMMAND(low_column) {
    uint64_t cursor;
    sco_sql_value value;
    db->query(self, "SELECT 'text'", NULL, 0, &cursor);
    db->step(self, cursor);
    return db->column(self, cursor, 0, &value, NEAR_NULL, &reply_size);
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, SCO_API_MAJOR, SCO_API_MINOR, "c", "1", NULL};
    return &info;
}

#define ADD(body) api->register_command(self, &(sco_command){.size = sizeof(sco_command), .name = "c." #body, .fn = body})

SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *handle) {
    self = handle;
    ADD(keys), ADD(columns), ADD(schema), ADD(open_transaction), ADD(show), ADD(crash), ADD(wild_value), ADD(wild_buffer);
    ADD(low_value), ADD(low_buffer), ADD(low_size), ADD(low_param), ADD(low_column);
    return api->query_service(SCO_STORAGE_NAME, SCO_STORAGE_VERSION_1_1, (const void **)&db);
}

SCO_EXPORT void sco_plugin_unload(void) { db->put(self, "unloaded", "", 0); }
