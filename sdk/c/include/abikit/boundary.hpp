// What abikit/readyup.hpp and abikit/sco.hpp share: closures that C can call, and
// exceptions that never reach it. Include one of those two instead.
//
// Nothing here is static or thread_local, and std::make_shared and map's operator[]
// are avoided: each can leave a symbol that keeps a library from unloading.
#ifndef ABIKIT_BOUNDARY_HPP
#define ABIKIT_BOUNDARY_HPP

#include <atomic>
#include <cstdio>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace abikit {

// Thrown when the host refuses a registration, or is too old for it.
struct Refused : std::runtime_error {
    using std::runtime_error::runtime_error;
};

namespace detail {

#if defined(__GLIBCXX__) && !defined(_GLIBCXX_HAS_GTHREADS)
// MinGW's win32 threads have no std::mutex before GCC 13. No lock here is held for long.
class Mutex {
public:
    void lock() noexcept {
        while (held_.exchange(true, std::memory_order_acquire)) {}
    }
    void unlock() noexcept { held_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> held_{false};
};
#else
using Mutex = std::mutex;
#endif

// A map that any thread may use, and that never destroys a value under its lock:
// the destructor of something captured may call back in.
template <class Key, class Value> class Shelf {
public:
    using Pointer = std::shared_ptr<Value>;

    void put(const Key &key, Pointer value) {
        std::lock_guard<Mutex> lock(mutex_);
        values_.insert({key, nullptr}).first->second.swap(value);
    }

    Pointer get(const Key &key) {
        std::lock_guard<Mutex> lock(mutex_);
        auto found = values_.find(key);
        return found == values_.end() ? nullptr : found->second;
    }

    Pointer take(const Key &key) {
        std::lock_guard<Mutex> lock(mutex_);
        auto node = values_.extract(key);
        return node ? std::move(node.mapped()) : nullptr;
    }

    void clear() {
        std::map<Key, Pointer> doomed;
        std::lock_guard<Mutex> lock(mutex_);
        doomed.swap(values_);
    }

private:
    Mutex mutex_;
    std::map<Key, Pointer> values_;
};

class Boundary {
public:
    Boundary() = default;
    Boundary(const Boundary &) = delete;
    Boundary &operator=(const Boundary &) = delete;

    // Runs fn, and returns false after logging what it threw. Use it around the body
    // of a thread or of a callback that you hand out yourself. Thread: any.
    template <class F> bool guard(const char *what, F &&fn) noexcept {
        try {
            fn();
            return true;
        } catch (const std::exception &e) {
            report(what, e.what());
        } catch (...) {
            report(what, "not a std::exception");
        }
        return false;
    }

protected:
    ~Boundary() = default;
    virtual void log_error(const char *message) noexcept = 0;

    struct Kept : std::enable_shared_from_this<Kept> {
        virtual ~Kept() = default;
    };

    // A closure's address is the context that the host passes back.
    template <class F> struct Closure : Kept {
        Closure(Boundary &o, std::string w, F f) : owner(o), what(std::move(w)), fn(std::move(f)) {}

        template <class... Args> void run(Args... args) noexcept {
            auto alive = shared_from_this(); // fn may end its own registration
            owner.guard(what.c_str(), [&] { fn(args...); });
        }

        template <class Result, class... Args> Result ask(Result fallback, Args... args) noexcept {
            auto alive = shared_from_this();
            owner.guard(what.c_str(), [&] { fallback = fn(args...); });
            return fallback;
        }

        // The C callback for a closure that runs until it is released.
        template <class... Args> static void call(void *context, Args... args) noexcept {
            static_cast<Closure *>(context)->run(args...);
        }

        // The C callback for one that was handed over by lend, and runs at most once.
        template <class... Args> static void call_once(void *context, Args... args) noexcept {
            auto *self = static_cast<Closure *>(context);
            auto alive = self->owner.lent_.take(self);
            self->run(args...);
        }

        Boundary &owner;
        std::string what;
        F fn;
    };

    template <class F> std::shared_ptr<Closure<F>> enclose(std::string what, F fn) {
        return std::shared_ptr<Closure<F>>(new Closure<F>(*this, std::move(what), std::move(fn)));
    }

    // Offers fn's context to the host. If offer returns true, fn is kept until
    // call_once has run it or the plugin unloads.
    template <class F, class Offer> bool lend(std::string what, F fn, Offer offer) {
        auto closure = enclose(std::move(what), std::move(fn));
        lent_.put(closure.get(), closure); // first, since another thread may run it at once
        if (offer(closure.get())) return true;
        lent_.take(closure.get());
        return false;
    }

    void release_lent() { lent_.clear(); }

private:
    void report(const char *what, const char *cause) noexcept {
        char message[512];
        std::snprintf(message, sizeof message, "exception in %s: %s", what, cause);
        log_error(message);
    }

    Shelf<const void *, Kept> lent_;
};

} // namespace detail
} // namespace abikit

#endif
