// A host's side: plugins, their handles, and the checks that only a host can make.
// There is no fault guard: a plugin that crashes ends the process.
#ifndef ABIKIT_SUPPORT_HOST_HPP
#define ABIKIT_SUPPORT_HOST_HPP

#include "call.hpp"
#include "library.hpp"

#if defined(__GNUC__) && !defined(_WIN32)
#define ABIKIT_STATIC_TLS __attribute__((tls_model("initial-exec"))) // reading it never allocates
#define ABIKIT_COLD __attribute__((cold, noinline))
#else
#define ABIKIT_STATIC_TLS
#define ABIKIT_COLD
#endif

namespace abikit {

class Plugin;
class Runtime;

namespace detail {

ABIKIT_STATIC_TLS inline thread_local Frame *innermost = nullptr;

template <class Table> class Hosting;

inline void push(Frame &frame) noexcept {
    frame.outer = innermost;
    std::atomic_signal_fence(std::memory_order_release);
    innermost = &frame;
}

inline std::string utf8(const std::filesystem::path &path) {
    const auto bytes = path.u8string();
    return {bytes.begin(), bytes.end()};
}

} // namespace detail

// Thrown when a library cannot be opened, is no plugin, needs another version or fails to start.
struct LoadError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// What went wrong in a call that can only answer with a refusal.
struct Problem {
    enum Kind {
        dead_handle,     // the call was refused: its handle is NULL, foreign or of an unloaded plugin
        wrong_thread,    // it was refused for its thread
        bad_argument,    // it was refused for a NULL, short or oversized argument
        host_exception,  // the host's method threw
        plugin_exception // a plugin's bindings caught one of its own
    } kind;
    Plugin *plugin; // nullptr if nothing says whose call it was
    const char *where;
    const char *what;
};

// One load of one plugin. It is never freed, so a callback or an object that outlasts its host
// finds it unloaded, and no later load has its address.
class Plugin : public detail::Link {
public:
    const std::filesystem::path &path() const noexcept { return path_; }
    const std::string &name() const noexcept { return name_; } // the file's, without its extension
    bool loaded() const noexcept final { return loaded_; }
    Runtime &host() const noexcept { return *runtime_; } // for as long as there is one

    // What the plugin passes as self.
    template <class Handle> Handle handle() const noexcept { return reinterpret_cast<Handle>(handle_); }

    // The address of any export, or nullptr.
    template <class Pointer> Pointer symbol(const char *symbol_name) const noexcept {
        return loaded_ && library_ ? reinterpret_cast<Pointer>(detail::find_symbol(library_, symbol_name)) : nullptr;
    }

    // Calls the unload entry point, and withdraws the plugin's handle and callbacks. Inside a
    // call into the plugin, that waits until the call returns. The library is closed once no
    // other thread's call is left in it.
    void unload() noexcept {
        detail::Frame *outermost = nullptr;
        for (detail::Frame *frame = detail::innermost; frame; frame = frame->outer)
            if (frame->link == this) outermost = frame;
        if (!outermost) return unload_now();
        outermost->unloads = true;
    }

    void *host_data = nullptr; // the host's own, to use as it likes

protected:
    template <class Pointer> void find(Pointer &entry, const char *symbol_name, bool required) {
        entry = symbol<Pointer>(symbol_name);
        if (!entry && required) throw Refused(std::string("it does not export ") + symbol_name);
    }

    const char *file() { return detail::Arena(*this).text(detail::utf8(std::filesystem::absolute(path_))); }

    std::function<void()> stop_; // set once the plugin has started

private:
    friend class Runtime;

    void caught(const char *where, const char *what) noexcept final;
    detail::Pool &pool(detail::Lifetime lifetime) final;

    bool enter(detail::Frame &frame) noexcept final {
        int uses = uses_;
        do {
            if (uses == 0 || !loaded_) return false;
        } while (!uses_.compare_exchange_weak(uses, uses + 1));
        detail::push(frame);
        return true;
    }

    void leave(detail::Frame &frame) noexcept final {
        detail::innermost = frame.outer;
        if (frame.unloads) unload_now();
        release();
    }

    void unload_now() noexcept {
        if (unloading_.exchange(true)) return;
        if (stop_) {
            try {
                stop_();
            } catch (...) {
                detail::report(*this, "unload");
            }
        }
        loaded_ = false;
        *handle_ = nullptr;
        detail::leases().end(*this);
        release();
    }

    void release() noexcept {
        if (--uses_ > 0) return;
        detail::Frame frame{this, "its static destructors"};
        detail::push(frame);
        if (library_) detail::close_library(library_);
        detail::innermost = frame.outer;
        forget();
    }

    Runtime *runtime_ = nullptr;
    std::filesystem::path path_;
    std::string name_;
    std::atomic<detail::Library> library_{nullptr};
    std::atomic<Plugin *> *handle_ = nullptr;
    std::atomic<bool> loaded_{true}, unloading_{false};
    std::atomic<int> uses_{1}; // the load itself, and each call into it
    detail::Pool tables_;      // a stray thread may read these after the unload

    Plugin *next_retired_ = nullptr;
    static inline std::atomic<Plugin *> retired_{nullptr}; // those whose hosts are gone, where a leak checker finds them
};

// The plugin that this thread has called into, and through what. Both are nullptr outside
// any such call, as on a thread that a plugin started.
struct Running {
    const Plugin *plugin;
    const char *where;
};

// A signal handler may call this, and read the plugin's name().
inline Running running() noexcept {
    const detail::Frame *frame = detail::innermost;
    while (frame && !frame->link) frame = frame->outer;
    return frame ? Running{static_cast<const Plugin *>(frame->link), frame->where} : Running{nullptr, nullptr};
}

// While it lives, the calling thread plays one of the spec's named threads.
class ThreadMark {
public:
    explicit ThreadMark(int thread) noexcept : frame_{nullptr, nullptr, thread} { detail::push(frame_); }
    ThreadMark(const ThreadMark &) = delete;
    ThreadMark &operator=(const ThreadMark &) = delete;
    ~ThreadMark() { detail::innermost = frame_.outer; }

private:
    detail::Frame frame_;
};

// What the tables of one plugin system share; the base of each generated Host. The thread
// that makes it is the main thread, and the one to load and unload plugins on.
class Runtime : public detail::Link {
public:
    // How many loads a host can make, since no handle is used twice.
    static constexpr std::size_t most_loads = std::size_t{1} << 18;

    ~Runtime() override {
        for (std::size_t i = plugins_.size(); i > 0; --i) plugins_[i - 1]->unload_now();
        detail::leases().end(*this);
        for (auto &plugin : plugins_) {
            plugin->runtime_ = nullptr;
            plugin->next_retired_ = Plugin::retired_.exchange(plugin.get());
            static_cast<void>(plugin.release());
        }
    }

    // The version that it presents.
    Version version() const noexcept { return version_; }

    // Hears of problems, on the thread that had them. Set it before loading plugins.
    std::function<void(const Problem &)> on_problem = [](const Problem &problem) {
        if (problem.kind != Problem::dead_handle && problem.kind != Problem::bad_argument)
            std::fprintf(stderr, "%s: %s: %s\n", problem.plugin ? problem.plugin->name().c_str() : "host",
                         problem.where, problem.what);
    };

    // Gives a handle to a plugin that is built in, or that the host opens itself.
    Plugin &adopt(const std::string &name) { return add<Plugin>(name); }

    // Makes the calling thread the main one.
    void claim_thread() noexcept { main_ = &detail::innermost; }

    // Frees the results that were to last for a frame. The last frame's stay for one more.
    void begin_frame() noexcept {
        frames_[1 - frame_].clear();
        frame_ = 1 - frame_;
    }

    // Unloads every plugin, the newest first.
    void unload_all() noexcept {
        for (std::size_t i = plugins_.size(); i > 0; --i) plugins_[i - 1]->unload();
    }

    // A copy of a table, for one plugin.
    template <class Table> static const Table *copy_for(Plugin &plugin, const Table &table) {
        return static_cast<const Table *>(plugin.tables_.put(&table, sizeof table));
    }

protected:
    Runtime(Version version, Version oldest, Version newest)
        : version_(version), handles_(static_cast<Handle *>(std::calloc(most_loads, sizeof(Handle)))) {
        if (version.major != newest.major || version.minor < oldest.minor || version.minor > newest.minor)
            throw std::invalid_argument("there is no API " + text(version) + ": choose " + text(oldest) + " to " +
                                        text(newest));
        if (!handles_) throw std::bad_alloc();
        presented_minor = version.minor;
    }

    // Opens a library and runs steps on it. A failure leaves nothing loaded.
    template <class Loaded, class Steps> Loaded &open_as(const std::filesystem::path &path, Steps steps) {
        Loaded &loaded = add<Loaded>(path);
        Plugin &plugin = loaded;
        const detail::Visit visit(plugin, "its static constructors"); // an exception may need the library until it is gone
        std::string cause = "an entry point threw";
        try {
            attach(plugin, detail::open_library(std::filesystem::absolute(path)));
            steps(loaded);
            return loaded;
        } catch (const std::exception &e) {
            cause = e.what();
        } catch (...) {}
        plugin.unload();
        throw LoadError(detail::utf8(path) + ": " + cause);
    }

    // The version gate.
    void admit(Version needs) const {
        if (needs.major != version_.major || needs.minor < 0 || needs.minor > version_.minor)
            throw Refused("it needs API " + text(needs) + ", and this host has " + text(version_));
    }

private:
    friend class Plugin;
    template <class Table> friend class detail::Hosting;

    // A handle is the address of one of these, so a wrong one is refused without being followed.
    using Handle = std::atomic<Plugin *>;

    struct Free {
        void operator()(Handle *handles) const noexcept { std::free(handles); }
    };

    static std::string text(Version version) {
        return std::to_string(version.major) + "." + std::to_string(version.minor);
    }

    template <class Loaded> Loaded &add(const std::filesystem::path &path) {
        auto made = std::make_unique<Loaded>();
        Loaded &loaded = *made;
        Plugin &plugin = loaded;
        plugin.runtime_ = this;
        plugin.presented_minor = presented_minor;
        plugin.path_ = path;
        plugin.name_ = detail::utf8(std::is_same_v<Loaded, Plugin> ? path : path.stem());
        const detail::Lock lock(mutex_);
        if (plugins_.size() == most_loads)
            throw LoadError(detail::utf8(path) + ": this host has used all of its handles");
        plugins_.push_back(std::move(made));
        plugin.handle_ = new (&handles_[plugins_.size() - 1]) Handle(&plugin);
        return loaded;
    }

    void attach(Plugin &plugin, detail::Library library) {
        if (holder(library)) { // a second load would share the first one's globals
            detail::close_library(library);
            throw Refused("it is loaded already");
        }
        plugin.library_ = library;
        if (const auto hook = plugin.symbol<void (*)(decltype(&hear))>("abikit_on_caught")) hook(hear);
    }

    static void hear(const char *where, const char *what) {
        const Running now = running();
        if (!where || !*where) where = now.where ? now.where : "a thread";
        if (!now.plugin) return detail::unlinked.caught(where, what);
        now.plugin->runtime_->tell({Problem::plugin_exception, const_cast<Plugin *>(now.plugin), where, what});
    }

    Plugin *holder(detail::Library library) noexcept {
        const detail::Lock lock(mutex_);
        for (std::size_t i = plugins_.size(); library && i > 0; --i)
            if (plugins_[i - 1]->uses_ > 0 && plugins_[i - 1]->library_ == library) return plugins_[i - 1].get();
        return nullptr;
    }

    // Returns most_loads or more for what is no handle. Turning the low bits round tests the alignment too.
    std::size_t index(const void *handle) const noexcept {
        const auto offset = reinterpret_cast<std::uintptr_t>(handle) - reinterpret_cast<std::uintptr_t>(handles_.get());
        return offset >> 3 | offset << 61;
    }

    Plugin *live(const void *handle) const noexcept {
        const std::size_t i = index(handle);
        return i < most_loads ? handles_[i].load(std::memory_order_acquire) : nullptr;
    }

    ABIKIT_COLD Plugin *remains(const void *handle) noexcept {
        const detail::Lock lock(mutex_);
        return index(handle) < plugins_.size() ? plugins_[index(handle)].get() : nullptr;
    }

    void tell(const Problem &problem) noexcept {
        try {
            if (on_problem) on_problem(problem);
        } catch (...) {
            detail::report(detail::unlinked, "on_problem");
        }
    }

    ABIKIT_COLD void refuse(Problem::Kind kind, Plugin *plugin, const char *member) noexcept {
        const char *const causes[] = {"refused for a handle that is NULL, foreign or of an unloaded plugin",
                                      "refused on this thread", "refused for a NULL, short or oversized argument"};
        tell({kind, plugin, member, causes[kind]});
    }

    void caught(const char *where, const char *what) noexcept final {
        tell({Problem::host_exception, nullptr, where, what});
    }

    Link &owner(detail::Code code) noexcept final {
        if (Plugin *plugin = holder(detail::library_of(code))) return *plugin;
        if (const Plugin *plugin = running().plugin) return const_cast<Plugin &>(*plugin);
        return *this;
    }

    detail::Pool &pool(detail::Lifetime lifetime) final {
        if (detail::Frame *frame = detail::innermost; frame && frame->link && lifetime == detail::Lifetime::callback) {
            if (!frame->pool) frame->pool = std::make_unique<detail::Pool>();
            return *frame->pool;
        }
        return lifetime <= detail::Lifetime::frame ? frames_[frame_] : Link::pool(detail::Lifetime::plugin);
    }

    Version version_;
    std::unique_ptr<Handle[], Free> handles_;
    std::atomic<const void *> main_{&detail::innermost}; // each thread has its own address for it
    detail::Pool frames_[2];
    std::atomic<std::size_t> frame_{0};
    detail::Mutex mutex_;
    std::vector<std::unique_ptr<Plugin>> plugins_; // parallel to handles_
};

inline void Plugin::caught(const char *where, const char *what) noexcept {
    if (!runtime_) return Link::caught(where, what);
    runtime_->tell({Problem::host_exception, this, where, what});
}

inline detail::Pool &Plugin::pool(detail::Lifetime lifetime) {
    return lifetime == detail::Lifetime::plugin || !runtime_ ? Link::pool(lifetime) : runtime_->pool(lifetime);
}

namespace detail {

// The objects that hosts have handed out, by address and kind, each with its plugin.
class Objects {
public:
    void add(const void *object, std::string_view kind, Plugin *plugin) {
        const Lock lock(mutex_);
        if (object) all_[{object, kind}] = plugin; // a plugin that has gone may have left one at this address
    }

    void remove(const void *object, std::string_view kind) noexcept {
        const Lock lock(mutex_);
        all_.erase({object, kind});
    }

    // Reports whether the object is live, as its plugin must be, and then gives that.
    bool find(const void *object, std::string_view kind, Plugin *&plugin) noexcept {
        const Lock lock(mutex_);
        const auto found = all_.find({object, kind});
        if (found == all_.end() || (found->second && !found->second->loaded())) return false;
        plugin = found->second;
        return true;
    }

private:
    Mutex mutex_;
    std::map<std::pair<const void *, std::string_view>, Plugin *> all_;
};

inline Objects objects;

// Lists a table among the objects while it lives.
class Listed {
public:
    Listed(const void *table, std::string_view kind, Plugin &plugin) : table_(table), kind_(kind) {
        objects.add(table, kind, &plugin);
    }
    Listed(const Listed &) = delete;
    Listed &operator=(const Listed &) = delete;
    ~Listed() { objects.remove(table_, kind_); }

private:
    const void *table_;
    std::string_view kind_;
};

// A plugin's call to a host's table. Each check is true if it fails, and then reports that.
template <class Table> class Hosting : public Serving<Table> {
public:
    explicit Hosting(const char *member) noexcept : Serving<Table>(member) {}

    // For a table that is found by its address. It is closed unless that is a live one's.
    Hosting(const char *member, const void *self) noexcept : Serving<Table>(member, nullptr) {
        if (objects.find(self, Table::kind, plugin_)) {
            static_cast<Serving<Table> &>(*this) = {member, self};
        } else if (const Plugin *caller = running().plugin) {
            caller->host().refuse(Problem::dead_handle, nullptr, member);
        }
    }

    bool dead_handle(const void *handle) noexcept {
        return fails(!(plugin_ = host().live(handle)), Problem::dead_handle);
    }

    bool foreign_handle(const void *handle) noexcept {
        plugin_ = host().live(handle);
        return fails(!plugin_ && !(plugin_ = host().remains(handle)), Problem::dead_handle);
    }

    bool wrong_thread() const noexcept {
        return fails(host().main_.load(std::memory_order_relaxed) != &innermost, Problem::wrong_thread);
    }

    bool unmarked_thread(int thread) const noexcept {
        const Frame *frame = innermost;
        while (frame && frame->thread != thread) frame = frame->outer;
        return fails(!frame, Problem::wrong_thread);
    }

    bool dead_object(const void *object, std::string_view kind) noexcept {
        Plugin *maker = nullptr;
        if (fails(!objects.find(object, kind, maker), Problem::dead_handle)) return true;
        if (!plugin_) plugin_ = maker;
        return false;
    }

    void created(const void *object, std::string_view kind) const { objects.add(object, kind, plugin_); }

    bool bad_argument(bool bad) const noexcept { return fails(bad, Problem::bad_argument); }

    Plugin &plugin() const noexcept { return *plugin_; }
    Link &link() const noexcept { return plugin_ ? static_cast<Link &>(*plugin_) : host(); }

private:
    Runtime &host() const noexcept { return (*this)->host_; }

    bool fails(bool failed, Problem::Kind kind) const noexcept {
        if (failed) host().refuse(kind, plugin_, this->member());
        return failed;
    }

    Plugin *plugin_ = nullptr;
};

} // namespace detail
} // namespace abikit

#undef ABIKIT_STATIC_TLS
#undef ABIKIT_COLD

#endif
