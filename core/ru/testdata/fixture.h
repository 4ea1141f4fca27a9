/* What every test plugin starts from. The test supplies NAME and load(), and may supply
 * BUILD, NEEDS (a packed version) and, with HAS_UNLOAD, unload(). */
#include <stdlib.h>
#include <string.h>

#include "readyup/plugin_api.h"

#ifndef BUILD
#define BUILD "1.0"
#endif
#ifndef NEEDS
#define NEEDS 0x10000
#endif
#ifdef __cplusplus
#define ENTRY extern "C" READYUP_PLUGIN_EXPORT
#else
#define ENTRY READYUP_PLUGIN_EXPORT
#endif

static const ru_api *api;

#define SAY(...) ru_logf(api, RU_LOG_INFO, __VA_ARGS__)
#define CALL(member, ...) api->member(api->self, ##__VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : SAY("CHECK FAILED: %s", #condition))
#define COMMAND(fn) static void fn(void *user, const ru_command_ctx *c)
#define TICK(fn) static void fn(void *user, const ru_tick_info *t)
#define TEXT_OF(s) ((void *)(s))
#define SEGFAULT (*(volatile int *)8 = 1)

static int load(void);
#ifdef HAS_UNLOAD
static void unload(void);
#else
static void unload(void) {}
#endif

ENTRY const ru_plugin_info *readyup_plugin_info(void) {
	static const ru_plugin_info info = {sizeof info, NEEDS, NAME, BUILD, "tests", "a fixture"};
	return &info;
}

ENTRY int readyup_plugin_load(const ru_api *table, uint32_t version) {
	api = table;
	CHECK(version == api->api_version);
	return load();
}

ENTRY void readyup_plugin_unload(void) { unload(); }

/* Callbacks that say their context. */
static inline void say_task(void *user) { SAY("%s", (const char *)user); }
static inline void say_tick(void *user, const ru_tick_info *t) { say_task(user); }
static inline void say_event(void *user, const ru_event *e) { say_task(user); }
static inline void say_command(void *user, const ru_command_ctx *c) { SAY("%s: %s", (const char *)user, c->text); }

#ifdef _WIN32
#include <windows.h>
typedef HANDLE thread;
#define THREAD(fn) static DWORD WINAPI fn(void *arg)
static inline thread start(LPTHREAD_START_ROUTINE fn, void *arg) { return CreateThread(NULL, 0, fn, arg, 0, NULL); }
static inline void join(thread t) { WaitForSingleObject(t, INFINITE), CloseHandle(t); }
static inline void nap(void) { Sleep(1); }
#else
#include <pthread.h>
#include <unistd.h>
typedef pthread_t thread;
#define THREAD(fn) static void *fn(void *arg)
static inline thread start(void *(*fn)(void *), void *arg) {
	thread t;
	pthread_create(&t, NULL, fn, arg);
	return t;
}
static inline void join(thread t) { pthread_join(t, NULL); }
static inline void nap(void) { usleep(1000); }
#endif
