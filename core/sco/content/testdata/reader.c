/* Logs every item of sco.content as it loads, and checks what only C can see. */
#include <sco_content.h>
#include <stdio.h>
#include <string.h>

static const sco_api *api;
static const sco_content_v1 *content;
static sco_plugin *self;

#define CHECK(condition) \
    if (!(condition)) return api->log(self, SCO_LOG_ERROR, #condition), SCO_FAILED

static sco_result list(sco_content_kind kind) {
    sco_content_item item = {sizeof item};
    for (uint32_t i = 0; content->item(self, kind, i, &item) == SCO_OK; i++) {
        char line[1200], text[8] = "-------";
        uint32_t size = sizeof text;
        CHECK(item.kind == kind && item.id != 0 && item.size == sizeof item);
        CHECK(content->read(self, item.id, text, &size) == SCO_OK);
        snprintf(line, sizeof line, "%s %s %u %s", item.pack, item.name, (unsigned)size, text);
        api->log(self, SCO_LOG_INFO, line);
    }
    return SCO_OK;
}

static sco_result failures(void) {
    sco_content_item item = {sizeof item}, small = {sizeof small - 1};
    char text[8] = "-";
    uint32_t size = 1;
    CHECK(content->item(self, SCO_CONTENT_LIST, 0, &item) == SCO_OK);
    CHECK(content->item(self, SCO_CONTENT_LIST, UINT32_MAX, &item) == SCO_NOT_FOUND && !strcmp(item.pack, "p"));
    CHECK(content->item(self, (sco_content_kind)1, 0, &item) == SCO_BAD_ARG);
    CHECK(content->item(self, SCO_CONTENT_LIST, 0, NULL) == SCO_BAD_ARG);
    CHECK(content->item(self, SCO_CONTENT_LIST, 0, &small) == SCO_BAD_ARG && small.id == 0);
    CHECK(content->read(self, item.id, text, &size) == SCO_TOO_MANY && size == 2 && text[0] == '-');
    CHECK(content->read(self, 0, text, &size) == SCO_NOT_FOUND && size == 2);
    CHECK(content->read(self, item.id, NULL, &size) == SCO_BAD_ARG && size == 2);
    CHECK(content->read((sco_plugin *)text, item.id, text, &size) == SCO_BAD_ARG && size == 2);
    CHECK(content->read(self, item.id, text, NULL) == SCO_BAD_ARG);
    return SCO_OK;
}

SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) {
    static const sco_plugin_info info = {sizeof info, 1, 1, "a", "1", NULL};
    return &info;
}

SCO_EXPORT sco_result sco_plugin_load(const sco_api *table, sco_plugin *handle) {
    api = table, self = handle;
    CHECK(api->query_service(SCO_CONTENT_NAME, SCO_CONTENT_VERSION_1_0, (const void **)&content) == SCO_OK);
    return list(SCO_CONTENT_LIST) || list(SCO_CONTENT_SCRIPT) || failures() ? SCO_FAILED : SCO_OK;
}

SCO_EXPORT void sco_plugin_unload(void) {
    sco_content_item item = {sizeof item};
    if (content->item(self, SCO_CONTENT_LIST, 0, &item) == SCO_UNAVAILABLE) api->log(self, SCO_LOG_INFO, "closed");
}
