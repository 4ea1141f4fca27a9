// The baseline: what a C++ host does for each callback. It takes one lock to look
// the callback up, calls it inside a try block, and takes another to account for it.
#include <mutex>
#include <vector>

namespace {
struct Callback {
    void (*fn)(void *, const void *);
    void *user;
    unsigned long calls;
};
volatile unsigned sink;
void tick(void *, const void *) { sink = 1; }
void (*volatile opaque_tick)(void *, const void *) = tick;
std::mutex registry, accounts;
std::vector<Callback> callbacks;
}

extern "C" void run_frames(long frames, long count) {
    if (callbacks.size() != size_t(count)) callbacks.assign(count, {opaque_tick, nullptr, 0});
    for (long frame = 0; frame < frames; frame++) {
        for (Callback &slot : callbacks) {
            Callback callback;
            {
                std::lock_guard<std::mutex> hold(registry);
                callback = slot;
            }
            try {
                callback.fn(callback.user, &frame);
            } catch (...) {
                sink = 2;
            }
            std::lock_guard<std::mutex> hold(accounts);
            slot.calls++;
        }
    }
}
