// A plugin's side: what becomes of its exceptions.
#ifndef ABIKIT_SUPPORT_PLUGIN_HPP
#define ABIKIT_SUPPORT_PLUGIN_HPP

#include "call.hpp"

namespace abikit::detail {

using Reporter = void (*)(const char *where, const char *what);

ABIKIT_HIDDEN inline std::atomic<Reporter> reporter{nullptr};

// A plugin's link to its host.
class ToHost final : public Link {
public:
    ~ToHost() override { leases().end(*this); }

    std::function<void(const char *)> log; // empty if the host has none

    void caught(const char *where, const char *what) noexcept override {
        const Reporter tell = reporter;
        if (!logged(where, what) && !tell) Link::caught(where, what);
        if (tell) tell(where, what);
    }

    template <class F> bool guard(const char *where, F &&fn) noexcept {
        try {
            fn();
            return true;
        } catch (...) {
            report(*this, where);
            return false;
        }
    }

private:
    bool logged(const char *where, const char *what) const noexcept {
        char message[512];
        std::snprintf(message, sizeof message, "exception in %s: %s", where, what);
        try {
            if (log) log(message);
            return static_cast<bool>(log);
        } catch (...) { // this host is too old to have one
            return false;
        }
    }
};

} // namespace abikit::detail

// A host that knows abikit calls this, to hear of the exceptions that the plugin catches.
#if defined(_MSC_VER)
#define ABIKIT_EMITTED __declspec(dllexport)
#elif defined(_WIN32)
#define ABIKIT_EMITTED __attribute__((dllexport, used))
#else
#define ABIKIT_EMITTED __attribute__((visibility("default"), used))
#endif
extern "C" ABIKIT_EMITTED inline void abikit_on_caught(abikit::detail::Reporter report) noexcept {
    abikit::detail::reporter = report;
}
#undef ABIKIT_EMITTED

#endif
