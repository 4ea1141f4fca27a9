#include <string.h>

#if MAJOR == 2
#include <forge2.h>

FORGE2_EXPORT uint32_t forge_version(void) { return FORGE2_VERSION; }
FORGE2_EXPORT int forge_load(const char *path) { return strstr(path, "forge2") != NULL; }
FORGE2_EXPORT void bare_second(void) {}
#else
#include <forge.h>

#define EXPECT(condition) if (!(condition)) return __LINE__

FORGE_EXPORT uint32_t forge_version(void) { return FORGE_VERSION; }

FORGE_EXPORT int forge_load(const forge_desk *desk) {
    forge_file *notes = NULL, *left = NULL;
    EXPECT(desk->open(desk, "missing", &notes) != 0);
    EXPECT(desk->open(desk, "notes", &notes) == 0 && desk->open(desk, "left", &left) == 0);
    const char *first = desk->line(notes, 0);
    for (int i = 0; i < 5; i++) EXPECT(strcmp(desk->line(notes, 1), "notes:1") == 0);
    EXPECT(strcmp(first, "notes:0") == 0 && strcmp(desk->line(left, 0), "left:0") == 0);
    EXPECT(((const forge_clock *)desk->ask(notes, FORGE_CLOCK_ID))->now());
    EXPECT(desk->close(notes) != 0 && desk->line(notes, 0) != NULL); /* The host refuses the first close. */
    EXPECT(desk->close(notes) == 0);
    EXPECT(desk->line(notes, 0) == NULL && desk->line((forge_file *)desk, 0) == NULL);
    return 0;
}

static int32_t one(void) { return 1; }
static int32_t two(void) { return 2; }

static const forge_tool *get_tool(uint32_t i) {
    static const forge_tool tools[] = {{one, NULL}, {two, NULL}};
    return &tools[i];
}

FORGE_EXPORT const void *forge_find(const char *id) {
    static const forge_kit kit = {2, get_tool};
    static const forge_limits limits = {7};
    return strcmp(id, FORGE_KIT_ID) == 0 ? (const void *)&kit : strcmp(id, FORGE_LIMITS_ID) == 0 ? &limits : NULL;
}
#endif
