// Lambdas as sco callbacks, for C++17.
//
//   static abikit::Sco host;
//
//   SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *self) {
//       return host.load(api, self, [] {
//           host.register_command({"hello.greet", "Greet", {{"who", SCO_ARG_STRING}}},
//                                 [](const sco_arg *args) { return std::string("Hello, ") + args[0].v.s; });
//       });
//   }
//   SCO_EXPORT void sco_plugin_unload() { host.unload(); }
//
// Each method is the sco_api member of the same name, with its thread rule, and with
// one callable in place of fn and ctx. A registration that fails throws
// abikit::Refused. What a callable throws is logged, and the plugin carries on.
// Callables are destroyed by unsubscribe or unload, but never while they run.
//
// For the other members, -> gives the table: host->status(host.self(), "ready").
#ifndef ABIKIT_SCO_HPP
#define ABIKIT_SCO_HPP

#include <functional>
#include <vector>

#include "../sco_api.h"
#include "boundary.hpp"

namespace abikit {

class Sco final : public detail::Boundary {
public:
    struct Param {
        const char *name;
        sco_arg_type type;
        const char *help = nullptr;
    };

    struct Command {
        std::string name;
        const char *title = nullptr;
        std::vector<Param> params = {};
        const char *help = nullptr;
        const char *capability = nullptr;
    };

    // A command throws this to answer with a result of its choice. It is not logged.
    struct Failure : std::runtime_error {
        Failure(sco_result r, const std::string &reply) : std::runtime_error(reply), result(r) {}
        sco_result result;
    };

    struct Subscription {
        std::string event;
        uint64_t id = 0;
    };

    // Runs start, and returns what sco_plugin_load must: SCO_FAILED if it threw.
    template <class F> sco_result load(const sco_api *api, sco_plugin *self, F start) noexcept {
        api_ = api;
        self_ = self;
        if (guard("load", start)) return SCO_OK;
        unload();
        return failed();
    }

    // Runs stop, which must join the plugin's threads, and destroys every callable.
    template <class F> void unload(F stop) noexcept {
        guard("unload", stop);
        unload();
    }

    void unload() noexcept {
        listeners_.clear();
        release_lent();
    }

    const sco_api *api() const noexcept { return api_; }
    const sco_api *operator->() const noexcept { return api_; }
    sco_plugin *self() const noexcept { return self_; }

    void log(const std::string &message, sco_log_level level = SCO_LOG_INFO) const noexcept {
        api_->log(self_, level, message.c_str());
    }

    // fn(const sco_arg *args) gets one argument for each of the params, and returns
    // the reply, a sco_result or nothing. A throw answers SCO_FAILED with its text.
    template <class F> void register_command(const Command &command, F fn) {
        std::vector<sco_arg_def> defs;
        for (const Param &p : command.params) defs.push_back({p.name, static_cast<uint32_t>(p.type), 0, p.help});
        sco_command c{};
        c.size = sizeof c;
        c.name = command.name.c_str();
        c.title = command.title;
        c.help = command.help;
        c.capability = command.capability;
        c.args = defs.data();
        c.nargs = static_cast<uint32_t>(defs.size());
        c.arg_def_size = sizeof(sco_arg_def);
        c.fn = run_command<F>;
        add("command " + command.name, std::move(fn), [&](void *context) {
            c.ctx = context;
            return api_->register_command(self_, &c);
        });
    }

    // fn(const void *data). Callables for one event run in the order of subscribing.
    template <class F> Subscription subscribe(const std::string &event, F fn) {
        // The host knows a subscription by its function, so one serves each event's list.
        auto listener = enclose("event " + event, Listener(std::move(fn)));
        std::lock_guard<detail::Mutex> lock(subscribing_);
        auto old = listeners_.get(event);
        std::shared_ptr<Listeners> list(old ? new Listeners(*old) : new Listeners);
        list->push_back({++last_id_, listener});
        if (!old && api_->subscribe(self_, event.c_str(), raise, this) != SCO_OK)
            throw Refused("the host refused " + listener->what);
        listeners_.put(event, list);
        return {event, last_id_};
    }

    // Returns false if the subscription had ended already.
    bool unsubscribe(const Subscription &subscription) {
        std::shared_ptr<const Listeners> old; // outlives the lock, since it destroys the callable
        std::lock_guard<detail::Mutex> lock(subscribing_);
        old = listeners_.get(subscription.event);
        if (!old || !has(*old, subscription.id)) return false;
        std::shared_ptr<Listeners> list(new Listeners);
        for (const auto &entry : *old)
            if (entry.first != subscription.id) list->push_back(entry);
        if (list->empty()) {
            api_->unsubscribe(self_, subscription.event.c_str(), raise);
            listeners_.take(subscription.event);
        } else {
            listeners_.put(subscription.event, list);
        }
        return true;
    }

    // fn(). It runs only if the result is SCO_OK.
    template <class F> sco_result run_on_game_thread(F fn) {
        return offer("a task", std::move(fn), [&](void *context) {
            return api_->run_on_game_thread(self_, Closure<F>::template call_once<>, context);
        });
    }

    // done(sco_result, const char *reply)
    template <class F> sco_result invoke(const std::string &name, const std::vector<sco_arg> &args, F done) {
        sco_invoke_done hear = [](sco_result result, const char *reply, void *context) noexcept {
            Closure<F>::call_once(context, result, reply);
        };
        return offer("the answer to " + name, std::move(done), [&](void *context) {
            return api_->invoke(self_, name.c_str(), args.data(), static_cast<uint32_t>(args.size()), hear, context);
        });
    }

#if SCO_API_MINOR >= 1
    // fn(const void *in, uint32_t in_size, void *out, uint32_t *inout_out_size) returns
    // a sco_result. A throw answers SCO_FAILED.
    template <class F> void register_raw(const std::string &name, const char *capability, F fn) {
        if (!SCO_API_HAS(api_, register_raw)) throw Refused("this host is too old for register_raw");
        sco_raw_fn answer = [](const void *in, uint32_t in_size, void *out, uint32_t *out_size, void *context) noexcept {
            return static_cast<Closure<F> *>(context)->ask(failed(), in, in_size, out, out_size);
        };
        add("raw handler " + name, std::move(fn),
            [&](void *context) { return api_->register_raw(self_, name.c_str(), capability, answer, context); });
    }
#endif

private:
    using Listener = std::function<void(const void *)>;
    using Listeners = std::vector<std::pair<uint64_t, std::shared_ptr<Closure<Listener>>>>;

#if SCO_API_MINOR >= 1
    static constexpr sco_result failed() { return SCO_FAILED; }
#else
    static constexpr sco_result failed() { return SCO_UNAVAILABLE; } // 1.0 has no SCO_FAILED
#endif

    void log_error(const char *message) noexcept override { api_->log(self_, SCO_LOG_ERROR, message); }

    template <class F, class Call> sco_result offer(std::string what, F fn, Call call) {
        sco_result result = failed();
        lend(std::move(what), std::move(fn), [&](void *context) { return (result = call(context)) == SCO_OK; });
        return result;
    }

    template <class F, class Call> void add(const std::string &what, F fn, Call call) {
        if (offer(what, std::move(fn), call) != SCO_OK) throw Refused("the host refused " + what);
    }

    template <class F>
    static sco_result run_command(const sco_arg *args, uint32_t, void *context, char *reply, uint32_t size) noexcept {
        auto &command = *static_cast<Closure<F> *>(context);
        auto say = [&](const char *text) { std::snprintf(reply, size, "%s", text); };
        sco_result result = failed();
        command.owner.guard(command.what.c_str(), [&] {
            try {
                using Answer = decltype(command.fn(args));
                if constexpr (std::is_same_v<Answer, sco_result>) {
                    result = command.fn(args);
                    return;
                } else if constexpr (std::is_void_v<Answer>) {
                    command.fn(args);
                } else {
                    say(std::string(command.fn(args)).c_str());
                }
                result = SCO_OK;
            } catch (const Failure &failure) {
                say(failure.what());
                result = failure.result;
            } catch (const std::exception &e) {
                say(e.what());
                throw;
            }
        });
        return result;
    }

    static bool has(const Listeners &list, uint64_t id) noexcept {
        for (const auto &entry : list)
            if (entry.first == id) return true;
        return false;
    }

    static void raise(const char *event, const void *data, void *context) noexcept {
        auto &host = *static_cast<Sco *>(context);
        host.guard(event, [&] {
            const std::string name = event;
            auto list = host.listeners_.get(name);
            for (size_t i = 0; list && i < list->size(); ++i) {
                auto now = i ? host.listeners_.get(name) : list; // an earlier one may have unsubscribed it
                if (now == list || (now && has(*now, (*list)[i].first))) (*list)[i].second->run(data);
            }
        });
    }

    const sco_api *api_ = nullptr;
    sco_plugin *self_ = nullptr;

    detail::Mutex subscribing_;
    uint64_t last_id_ = 0;
    detail::Shelf<std::string, const Listeners> listeners_; // each list is replaced, never changed
};

} // namespace abikit

#endif
