// A host that owes nothing to Go: a Ready Up 1.0 core and a sco host, as far as the
// busy plugin needs them. It opens the same file for every load.
#include <dlfcn.h>
#include <readyup/plugin_api.h>
#include <sco_api.h>

#include <cstdio>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

static std::map<std::string, std::function<void()>> commands;
static std::mutex mutex;
static std::vector<std::function<void()>> tasks;
static const char *data_dir = "data";

#define ENTRY(library, name, type) reinterpret_cast<type>(dlsym(library, name))

static void run_ru(const char *path, std::vector<std::string> lines) {
    ru_api api{};
    api.struct_size = RU_API_SIZE_AT(0);
    api.api_version = 1u << 16;
    api.core_version = "c++";
    api.log = [](ru_plugin *, int level, const char *text) { std::printf("%d %s\n", level, text); };
    api.data_dir = [](ru_plugin *) { return data_dir; };
    api.register_console_command = [](ru_plugin *, const char *name, ru_command_fn fn, void *user) -> ru_handle {
        commands[name] = [=] {
            const char *argv[] = {""};
            ru_command_ctx ctx{};
            ctx.struct_size = sizeof ctx;
            ctx.name = ctx.text = "";
            ctx.argv = argv;
            fn(user, &ctx);
        };
        return commands.size();
    };
    api.post_to_game_thread = [](ru_plugin *, ru_task_fn fn, void *user) {
        std::lock_guard lock(mutex);
        tasks.push_back([=] { fn(user); });
        return 1;
    };

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const ru_plugin_info *info = ENTRY(library, "readyup_plugin_info", readyup_plugin_info_fn)();
    int status = ENTRY(library, "readyup_plugin_load", readyup_plugin_load_fn)(&api, api.api_version);
    std::printf("%s loads with %d\n", info->name, status);
    for (const std::string &line : lines) {
        if (line != "wait") {
            commands.at(line)();
            continue;
        }
        std::function<void()> task;
        for (; !task; std::this_thread::yield()) {
            std::lock_guard lock(mutex);
            if (!tasks.empty()) task = tasks.front();
        }
        task();
    }
    if (status == 0) ENTRY(library, "readyup_plugin_unload", readyup_plugin_unload_fn)();
    commands.clear();
    tasks.clear();
    dlclose(library);
}

static void run_sco(const char *path) {
    sco_api api{};
    api.size = sizeof api;
    api.subscribe = [](sco_plugin *, const char *, sco_event_fn, void *) { return SCO_OK; };
    api.log = [](sco_plugin *, sco_log_level, const char *text) { std::puts(text); };
    api.register_command = [](sco_plugin *, const sco_command *command) {
        commands[command->name] = [fn = command->fn, ctx = command->ctx] {
            char reply[256] = "";
            sco_result result = fn(nullptr, 0, ctx, reply, sizeof reply);
            std::printf("sco: %d %s\n", result, reply);
        };
        return SCO_OK;
    };
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    ENTRY(library, "sco_plugin_query", const sco_plugin_info *(*)())();
    ENTRY(library, "sco_plugin_load", sco_result(*)(const sco_api *, sco_plugin *))(&api, nullptr);
    commands.at("busy.collect")();
    ENTRY(library, "sco_plugin_unload", void (*)())();
    commands.clear();
    dlclose(library);
}

int main(int, char **argv) {
    run_ru(argv[1], {"count", "panic", "count", "work", "wait", "collect"});
    data_dir = "nowhere";
    run_ru(argv[1], {});
    data_dir = "data";
    run_ru(argv[1], {"count"});
    for (int i = 0; i < 4; i++) run_sco(argv[1]);
}
