// What one side of an ABI holds for the other: memory for as long as the spec says, and
// the callbacks that it has lent.
//
// A plugin must stay unloadable, so globals are hidden, nothing is thread_local, and
// std::make_shared and map's operator[] are avoided: each can leave a GNU unique symbol.
#ifndef ABIKIT_SUPPORT_LINK_HPP
#define ABIKIT_SUPPORT_LINK_HPP

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <tuple>

#include "values.hpp"

#if defined(__GNUC__) && !defined(_WIN32)
#define ABIKIT_HIDDEN __attribute__((visibility("hidden")))
#else
#define ABIKIT_HIDDEN
#endif

#if defined(__clang__)
#define ABIKIT_OUT_OF_LINE __attribute__((noinline))
#elif defined(__GNUC__)
#define ABIKIT_OUT_OF_LINE __attribute__((noipa))
#else
#define ABIKIT_OUT_OF_LINE
#endif

static_assert(sizeof(void *) == 8, "abikit's layouts are those of 64-bit targets");

namespace abikit::detail {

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
using Lock = std::lock_guard<Mutex>;

// Differs between live threads, as each has its own errno.
inline const void *this_thread() noexcept { return &errno; }

enum class Lifetime { call, once, next_call, callback, frame, plugin, process };

using Code = void (*)(); // any function

// A copy of some bytes with a NUL after them, aligned for any record.
class Block {
public:
    Block(const void *from, std::size_t size) : memory_(new char[size + alignment]) {
        const auto misalignment = reinterpret_cast<std::uintptr_t>(memory_.get()) % alignment;
        char *start = memory_.get() + (alignment - misalignment) % alignment;
        if (size > 0) std::memcpy(start, from, size);
        start[size] = '\0';
        bytes_ = {start, size};
    }
    std::string_view bytes() const noexcept { return bytes_; }

private:
    static constexpr std::size_t alignment = 64;
    std::unique_ptr<char[]> memory_;
    std::string_view bytes_;
};

// Holds values for one lifetime. Equal ones share a copy, so repeating an answer costs nothing.
class Pool {
public:
    const void *put(const void *from, std::size_t size) {
        const Lock lock(mutex_);
        auto found = blocks_.find({static_cast<const char *>(from), size});
        if (found == blocks_.end()) {
            Block block(from, size);
            found = blocks_.insert({block.bytes(), std::move(block)}).first;
        }
        return found->first.data();
    }

    // Returns the copy of text if it is the pool's first, or else nullptr. It takes no lock.
    const char *first(std::string_view text) const noexcept {
        const std::size_t size = first_size_.load(std::memory_order_acquire);
        return size == text.size() && text == std::string_view(first_, size) ? first_ : nullptr;
    }

    // Is put for a text. Most pools only ever hold one, which is short and so needs no block.
    const char *put_text(std::string_view text) {
        if (const Lock lock(mutex_); first_size_ == none && text.size() < sizeof first_) {
            first_[text.copy(first_, text.size())] = '\0';
            first_size_.store(text.size(), std::memory_order_release);
            return first_;
        }
        return static_cast<const char *>(put(text.data(), text.size()));
    }

    void clear() noexcept {
        const Lock lock(mutex_);
        first_size_.store(none, std::memory_order_relaxed);
        blocks_.clear();
    }

private:
    static constexpr std::size_t none = SIZE_MAX;

    std::atomic<std::size_t> first_size_{none};
    char first_[64];
    Mutex mutex_;
    std::map<std::string_view, Block> blocks_;
};

class Link;

// One call in progress to the other side.
struct Frame {
    Link *link;
    const char *where;
    int thread = 0; // the named thread that the call is on
    Frame *outer = nullptr;
    std::unique_ptr<Pool> pool = nullptr; // what lasts until the call returns
    bool unloads = false;                 // the other side is to be unloaded then
};

// The other side. A host has one for each plugin, and a plugin one for its host.
class Link {
public:
    Link() = default;
    Link(const Link &) = delete;
    Link &operator=(const Link &) = delete;
    virtual ~Link() = default;

    // Hears of an exception that was kept from the other side.
    virtual void caught(const char *where, const char *what) noexcept {
        std::fprintf(stderr, "exception in %s: %s\n", where, what);
    }

    // The link whose end withdraws a callback that arrived through this one.
    virtual Link &owner(Code) noexcept { return *this; }

    virtual bool loaded() const noexcept { return true; }
    virtual bool enter(Frame &) noexcept { return true; }
    virtual void leave(Frame &) noexcept {}

    virtual Pool &pool(Lifetime lifetime) {
        if (lifetime != Lifetime::process) return lasting_;
        const Lock lock(mutex_);
        if (!immortal_) immortal_ = new Pool; // never freed: it outlasts this library
        return *immortal_;
    }

    // The emptied pool for what this thread hands over at site, until it next does.
    Pool &latest(std::string_view site) {
        const Lock lock(mutex_);
        auto &held = latest_.emplace(Latest::key_type(this_thread(), site), nullptr).first->second;
        if (!held) held.reset(new Pool);
        held->clear();
        return *held;
    }

    int presented_minor = INT_MAX; // a record has only the fields of this minor

protected:
    void forget() noexcept {
        lasting_.clear();
        const Lock lock(mutex_);
        for (auto &held : latest_)
            if (held.second) held.second->clear();
    }

private:
    using Latest = std::map<std::pair<const void *, std::string_view>, std::unique_ptr<Pool>>;

    Mutex mutex_;
    Pool lasting_;
    Pool *immortal_ = nullptr;
    Latest latest_;
};

// Stands in where a callback has not crossed to another side.
ABIKIT_HIDDEN inline Link unlinked;

// Keeps the other side's code mapped while it is called. It is false if that side is gone.
class Visit {
public:
    Visit(Link &link, const char *where, int thread = 0) noexcept
        : frame_{&link, where, thread}, entered_(link.enter(frame_)) {}
    Visit(const Visit &) = delete;
    Visit &operator=(const Visit &) = delete;
    ~Visit() {
        if (entered_) frame_.link->leave(frame_);
    }
    explicit operator bool() const noexcept { return entered_; }

private:
    Frame frame_;
    bool entered_;
};

// Reports the exception being handled.
inline void report(Link &link, const char *where) noexcept {
    try {
        throw;
    } catch (const std::exception &e) {
        link.caught(where, e.what());
    } catch (...) {
        link.caught(where, "not a std::exception");
    }
}

// The result that the exception being handled asks for, if it is a Failure and R is a code.
template <class R> std::optional<std::int64_t> chosen_result() noexcept {
    try {
        throw;
    } catch (const Failure &failure) {
        if (std::is_integral_v<R> || std::is_enum_v<R>) return failure.result;
    } catch (...) {}
    return std::nullopt;
}

// Returns what C gets for the exception being handled: a Failure's result, or else failed.
template <class R> R answer(Link &link, const char *where, R failed) noexcept {
    if constexpr (std::is_integral_v<R> || std::is_enum_v<R>) {
        if (const auto result = chosen_result<R>()) return static_cast<R>(*result);
    }
    report(link, where);
    return failed;
}

// Returns what compute does, or failed if that throws.
template <class R, class Compute> R computed(Link &link, const char *where, R failed, Compute compute) noexcept {
    try {
        return compute();
    } catch (...) {
        return answer(link, where, failed);
    }
}

// A callable of this side, which C reaches through a lease.
struct Closure {
    virtual ~Closure() = default;
    std::atomic<Link *> link{&unlinked}; // the side that it was last lent to
};

// A C function with its context, which is a closure or else the other side's.
struct Target {
    Code function = nullptr;
    void *context = nullptr;
    Link *owner = &unlinked;
    std::shared_ptr<Closure> closure = nullptr;
};

// The callbacks that share one context.
struct Lease {
    Link *link;
    std::string where;
    std::string about; // the name that it was registered under, if it has one
    Lifetime lifetime;
    std::vector<Target> targets;
    std::size_t slot = 0; // of the relay that serves the first target

    std::pair<std::string_view, std::uint64_t> handle = {}; // its type and value, if one names the lease
    std::atomic<bool> threw{false};
    std::exception_ptr thrown = nullptr; // for the lender, if it lasts for a call
};

// C gets a lease's id as the context, so a late or repeated call finds nothing, and does
// no harm. A lease is never destroyed under the lock: what it captured may call back in.
class Leases {
public:
    using Id = std::uintptr_t;
    using Pointer = std::shared_ptr<Lease>;

    // How many functions there are to tell apart the callbacks that C knows by function.
    static constexpr std::size_t aliases = 128;

    Id add(const Pointer &lease, bool needs_alias) {
        const Lock lock(mutex_);
        if (needs_alias) lease->slot = free_alias(*lease);
        all_.insert({++last_, lease});
        return last_;
    }

    void name(Id id, std::string_view type, std::uint64_t handle) {
        const Lock lock(mutex_);
        const auto found = all_.find(id);
        if (found == all_.end()) return;
        found->second->handle = {type, handle};
        named_.insert(key(*found));
    }

    // A lease for one call ends as it is found for that.
    Pointer find(Id id, bool to_call) noexcept {
        const Lock lock(mutex_);
        const auto found = all_.find(id);
        if (found == all_.end()) return nullptr;
        return to_call && found->second->lifetime == Lifetime::once ? take(found).mapped() : found->second;
    }

    void end(Id id) noexcept {
        All::node_type doomed;
        const Lock lock(mutex_);
        if (const auto found = all_.find(id); found != all_.end()) doomed = take(found);
    }

    void end(const Link &link, std::string_view type, std::uint64_t handle) noexcept {
        All doomed;
        const Lock lock(mutex_);
        const Key first{&link, {type, handle}, 0}, last{&link, {type, handle}, UINTPTR_MAX};
        for (auto at = named_.lower_bound(first); at != named_.end() && *at < last;)
            doomed.insert(take(all_.find(std::get<Id>(*at++))));
    }

    void end(const Link &link) noexcept {
        All doomed;
        const Lock lock(mutex_);
        for (auto at = all_.begin(); at != all_.end();)
            if (const auto entry = at++; entry->second->link == &link) doomed.insert(take(entry));
    }

private:
    using All = std::map<Id, Pointer>;
    using Key = std::tuple<const Link *, std::pair<std::string_view, std::uint64_t>, Id>;

    static Key key(const All::value_type &entry) noexcept {
        return {entry.second->link, entry.second->handle, entry.first};
    }

    All::node_type take(All::iterator entry) noexcept {
        named_.erase(key(*entry));
        return all_.extract(entry);
    }

    // Picks the least used alias among those that no lease of the same name has.
    std::size_t free_alias(const Lease &lease) const {
        std::array<std::size_t, aliases + 1> uses{};
        for (const auto &[id, other] : all_) {
            auto &count = uses[other->slot];
            if (other->link == lease.link && count != SIZE_MAX)
                count = other->where == lease.where ? SIZE_MAX : count + 1;
        }
        const auto least = std::min_element(uses.begin() + 1, uses.end());
        if (*least == SIZE_MAX) throw Refused("too many callbacks for " + lease.where);
        return static_cast<std::size_t>(least - uses.begin());
    }

    Mutex mutex_;
    All all_;
    std::set<Key> named_;
    Id last_ = 0;
};

ABIKIT_HIDDEN inline Leases own_leases;

// A host linked with -rdynamic lends its copy of an inline function to a plugin that does
// not hide its own. This one goes the same way, so the two never disagree on whose leases they use.
ABIKIT_OUT_OF_LINE inline Leases &leases() noexcept { return own_leases; }

} // namespace abikit::detail

#endif
