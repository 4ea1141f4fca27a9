// Lambdas as Ready Up callbacks, for C++17.
//
//   static abikit::ReadyUp host;
//
//   extern "C" READYUP_PLUGIN_EXPORT int readyup_plugin_load(const ru_api *api, uint32_t) {
//       return host.load(api, [] {
//           host.on_tick([ticks = 0](const ru_tick_info *) mutable { ++ticks; });
//       });
//   }
//   extern "C" READYUP_PLUGIN_EXPORT void readyup_plugin_unload() { host.unload(); }
//
// Each method is the ru_api member of the same name, with its thread rule, and with
// one callable in place of fn and user. A registration that fails throws
// abikit::Refused. What a callable throws is logged, and the plugin carries on.
// Callables are destroyed by unregister or unload, but never while they run.
//
// For the other members, -> gives the table: host->chat_all(host->self, "hi", 0).
#ifndef ABIKIT_READYUP_HPP
#define ABIKIT_READYUP_HPP

#include <functional>

#include "../readyup/plugin_api.h"
#include "boundary.hpp"

namespace abikit {

class ReadyUp final : public detail::Boundary {
public:
    // Runs start, and returns what readyup_plugin_load must: not 0 if it threw.
    template <class F> int load(const ru_api *api, F start) noexcept {
        api_ = api;
        if (guard("load", start)) return 0;
        unload();
        return 1;
    }

    // Runs stop, which must join the plugin's threads, and destroys every callable.
    template <class F> void unload(F stop) noexcept {
        guard("unload", stop);
        unload();
    }

    void unload() noexcept {
        registered_.clear();
        admin_provider_.clear();
        release_lent();
    }

    const ru_api *api() const noexcept { return api_; }
    const ru_api *operator->() const noexcept { return api_; }

    void log(const std::string &message, ru_log_level level = RU_LOG_INFO) const noexcept {
        api_->log(api_->self, level, message.c_str());
    }

    // fn(const ru_command_ctx *)
    template <class F> ru_handle register_chat_command(const std::string &name, F fn) {
        return add("chat command " + name, std::move(fn), api_->register_chat_command, name.c_str());
    }

    // fn(const ru_command_ctx *)
    template <class F> ru_handle register_console_command(const std::string &name, F fn) {
        return add("console command " + name, std::move(fn), api_->register_console_command, name.c_str());
    }

    // fn(const ru_tick_info *)
    template <class F> ru_handle on_tick(F fn) { return add("on_tick", std::move(fn), api_->on_tick); }

    // fn(const ru_event *)
    template <class F> ru_handle subscribe(ru_event_type type, F fn) {
        return add("subscribe", std::move(fn), api_->subscribe, static_cast<uint32_t>(type));
    }

    bool unregister(ru_handle handle) {
        if (!api_->unregister(api_->self, handle)) return false;
        registered_.take(handle);
        return true;
    }

    // fn(). Returns false if it will never run.
    template <class F> bool post_to_game_thread(F fn) {
        return lend("a task", std::move(fn), [&](void *context) {
            return api_->post_to_game_thread(api_->self, Closure<F>::template call_once<>, context) != 0;
        });
    }

// The member, which a table that is too old does not even have room for.
#define ABIKIT_MEMBER(name) (RU_API_HAS(api_, name) ? api_->name : throw Refused("this core is too old for " #name))

#if READYUP_PLUGIN_API_VERSION_MINOR >= 1
    // fn(const char *name, const ru_game_event *)
    template <class F> ru_handle subscribe_game_event(const std::string &name, F fn) {
        return add("game event " + name, std::move(fn), ABIKIT_MEMBER(subscribe_game_event), name.c_str());
    }

    // fn(const char *line)
    template <class F> ru_handle subscribe_log_line(F fn) {
        return add("subscribe_log_line", std::move(fn), ABIKIT_MEMBER(subscribe_log_line));
    }

    // fn(const ru_player *), which may return false to stop. What it throws ends the
    // walk and reaches the caller.
    template <class F> int for_each_player(F fn) {
        struct Walk {
            F &visit;
            std::exception_ptr thrown;

            static int step(void *context, const ru_player *player) noexcept {
                auto &walk = *static_cast<Walk *>(context);
                try {
                    if constexpr (std::is_void_v<decltype(walk.visit(player))>) {
                        walk.visit(player);
                        return 1;
                    } else {
                        return walk.visit(player) ? 1 : 0;
                    }
                } catch (...) {
                    walk.thrown = std::current_exception();
                    return 0;
                }
            }
        } walk{fn, nullptr};
        int calls = ABIKIT_MEMBER(for_each_player)(api_->self, Walk::step, &walk);
        if (walk.thrown) std::rethrow_exception(walk.thrown);
        return calls;
    }

    // fn(uint64_t steamid64) returns 1, 0, or -1 for no opinion, as a throw does.
    template <class F> void set_admin_provider(F fn) {
        auto set = ABIKIT_MEMBER(set_admin_provider);
        // The context is this object, since another thread may be on its way into the old provider.
        admin_provider_.put(0, enclose("the admin provider", AdminProvider(std::move(fn))));
        ru_admin_provider_fn ask = [](void *context, uint64_t steamid64) noexcept {
            auto provider = static_cast<ReadyUp *>(context)->admin_provider_.get(0);
            return provider ? provider->ask(-1, steamid64) : -1;
        };
        if (!set(api_->self, ask, this)) throw Refused("the core refused the admin provider");
    }
#endif

#if READYUP_PLUGIN_API_VERSION_MINOR >= 2
    // fn(const ru_command_ctx *)
    template <class F> ru_handle register_chat_command_ex(const std::string &name, uint32_t flags, F fn) {
        return add("chat command " + name, std::move(fn), ABIKIT_MEMBER(register_chat_command_ex), name.c_str(), flags);
    }

    // fn(const ru_command_ctx *)
    template <class F> ru_handle register_console_command_ex(const std::string &name, uint32_t flags, F fn) {
        return add("console command " + name, std::move(fn), ABIKIT_MEMBER(register_console_command_ex), name.c_str(), flags);
    }

    // fn(const ru_command_ctx *)
    template <class F> ru_handle register_ru_subcommand(const std::string &name, F fn) {
        return add("subcommand " + name, std::move(fn), ABIKIT_MEMBER(register_ru_subcommand), name.c_str());
    }

    // fn(const ru_tick_info *)
    template <class F> ru_handle on_frame(F fn) { return add("on_frame", std::move(fn), ABIKIT_MEMBER(on_frame)); }
#endif

#if READYUP_PLUGIN_API_VERSION_MINOR >= 11
    // fn(const char *name, const char *value). Returns false if it will never run.
    template <class F> bool cvar_query(const std::string &name, F fn) {
        auto query = ABIKIT_MEMBER(cvar_query);
        return lend("cvar_query " + name, std::move(fn), [&](void *context) {
            return query(api_->self, name.c_str(), Closure<F>::template call_once<const char *, const char *>, context) != 0;
        });
    }
#endif

#if READYUP_PLUGIN_API_VERSION_MINOR >= 14
    // fn(int slot, uint64_t steamid64, const char *cmd, int argc, const char *const *argv)
    // returns true to block the command. A throw lets it through.
    template <class F> ru_handle filter_client_command(const std::string &cmd, F fn) {
        auto filter = ABIKIT_MEMBER(filter_client_command);
        auto closure = enclose("filter " + cmd, std::move(fn));
        return keep(filter(api_->self, cmd.c_str(), run_filter<F>, closure.get()), closure);
    }
#endif

#undef ABIKIT_MEMBER

private:
    using AdminProvider = std::function<int(uint64_t)>;

    void log_error(const char *message) noexcept override { api_->log(api_->self, RU_LOG_ERROR, message); }

    template <class F, class... Args> static int run_filter(void *context, Args... args) noexcept {
        return static_cast<Closure<F> *>(context)->ask(false, args...) ? 1 : 0;
    }

    template <class F, class Member, class... Args> ru_handle add(std::string what, F fn, Member member, Args... args) {
        auto closure = enclose(std::move(what), std::move(fn));
        return keep(member(api_->self, args..., Closure<F>::call, closure.get()), closure);
    }

    template <class F> ru_handle keep(ru_handle handle, const std::shared_ptr<Closure<F>> &closure) {
        if (!handle) throw Refused("the core refused " + closure->what);
        try {
            registered_.put(handle, closure);
        } catch (...) {
            api_->unregister(api_->self, handle);
            throw;
        }
        return handle;
    }

    const ru_api *api_ = nullptr;
    detail::Shelf<ru_handle, Kept> registered_;
    detail::Shelf<int, Closure<AdminProvider>> admin_provider_;
};

} // namespace abikit

#endif
