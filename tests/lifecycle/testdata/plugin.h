/* One way to write a plugin for all three systems. The test supplies NAME and a macro that
 * picks the system, and may supply the statements ON_LOAD, ON_TICK and ON_UNLOAD, the
 * expression INFO, and MAJOR. */
#include <stdint.h>
#include <stdio.h>

#ifndef ON_LOAD
#define ON_LOAD
#endif
#ifndef ON_TICK
#define ON_TICK
#endif
#ifndef ON_UNLOAD
#define ON_UNLOAD
#endif
#ifndef INFO
#define INFO &info
#endif
#ifndef MAJOR
#define MAJOR 1
#endif

static int load(void);
static void tick(void);
static void unload(void);
static void segfault(void);

#if defined READY_UP
#include "readyup/plugin_api.h"
static const ru_api *api;
static void *self;
static void on_tick(void *user, const ru_tick_info *t) { tick(); }
static void say(const char *text) { api->log(self, RU_LOG_INFO, text); }
static void listen_to_ticks(void) { api->on_tick(self, on_tick, NULL); }
static void call_game_member(void) { api->current_map(self); }
static const ru_plugin_info info = {sizeof info, MAJOR << 16, NAME, "1"};
READYUP_PLUGIN_EXPORT const ru_plugin_info *readyup_plugin_info(void) { return INFO; }
READYUP_PLUGIN_EXPORT int readyup_plugin_load(const ru_api *a, uint32_t v) { return api = a, self = a->self, load(); }
READYUP_PLUGIN_EXPORT void readyup_plugin_unload(void) { unload(); }
#elif defined SCO
#include "sco_api.h"
static const sco_api *api;
static void *self;
static void on_tick(const char *event, const void *data, void *user) { tick(); }
static void say(const char *text) { api->log(self, SCO_LOG_INFO, text); }
static void listen_to_ticks(void) { api->subscribe(self, "tick", on_tick, NULL); }
static void call_game_member(void) { api->invoke_raw(self, "a.b", NULL, 0, NULL, NULL); }
static const sco_plugin_info info = {sizeof info, MAJOR, 0, NAME, "1"};
SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) { return INFO; }
SCO_EXPORT sco_result sco_plugin_load(const sco_api *a, sco_plugin *s) { return api = a, self = s, load(); }
SCO_EXPORT void sco_plugin_unload(void) { unload(); }
#else
#include "deck.h"
static const deck_api *api;
static void *self;
static void on_tick(void *user) { tick(); }
static void say(const char *text) { api->say(self, text); }
static void listen_to_ticks(void) { api->on_beat(self, on_tick, NULL); }
static void call_game_member(void) { listen_to_ticks(); }
static const deck_about info = {sizeof info, MAJOR << 16, NAME};
DECK_EXPORT const deck_about *deck_describe(void) { return INFO; }
DECK_EXPORT int deck_attach(const deck_api *a, deck_plugin *s) { return api = a, self = s, load(); }
DECK_EXPORT void deck_detach(void) { unload(); }
#endif

/* The test finds what a plugin says between < and >. */
#define SAY(format, ...) do { char s[99]; snprintf(s, sizeof s, "<" NAME " " format ">", ##__VA_ARGS__); say(s); } while (0)
#define SAY_ADDRESS(p) SAY("%llu", (unsigned long long)(uintptr_t)(p))

static void segfault(void) { *(volatile int *)8 = 1; }
static void wild_argument(void) { say((const char *)16); }
static int deep(volatile char *above) { volatile char here[256]; here[0] = 1; return deep(here) + here[0]; }
static void overflow(void) { deep(0); }

#ifdef _WIN32
#include <windows.h>
static DWORD WINAPI run(void *fn) { return ((void (*)(void))fn)(), 0; }
static void on_thread(void (*fn)(void)) { WaitForSingleObject(CreateThread(NULL, 0, run, fn, 0, NULL), INFINITE); }
#else
#include <pthread.h>
static void *run(void *fn) { return ((void (*)(void))fn)(), NULL; }
static void on_thread(void (*fn)(void)) { pthread_t t; pthread_create(&t, NULL, run, fn); pthread_join(t, NULL); }
#endif

static int ticks;
static int load(void) { listen_to_ticks(); ON_LOAD; return 0; }
static void tick(void) { ticks++; ON_TICK; }
static void unload(void) { ON_UNLOAD; }
