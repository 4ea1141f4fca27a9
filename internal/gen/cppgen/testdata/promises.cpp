// The host for the wrong calls of one random API.
#include <abikit/NAME_host.hpp>

#ifndef _WIN32
#include <thread>
#endif

using namespace abikit;
using namespace abikit::NAME;

// Freed memory is written over, so that a result which has not been kept shows.
static std::atomic<std::size_t> heap;

void *operator new(std::size_t size) {
    auto *block = static_cast<std::size_t *>(std::malloc(size + 16));
    heap += *block = size;
    return block + 2;
}

void operator delete(void *memory) noexcept {
    if (!memory) return;
    auto *block = static_cast<std::size_t *>(memory) - 2;
    heap -= *block;
    std::memset(memory, '?', *block);
    std::free(block);
}

void operator delete(void *memory, std::size_t) noexcept { operator delete(memory); }

static int reached; // calls of the host's methods
static long serial; // makes each answer differ, unless it is negative

// Each of these makes an answer that says yes.
template <class T> static void answer(T &) {}
[[maybe_unused]] static void answer(bool &value) { value = true; }
[[maybe_unused]] static void answer(uint64_t &value) { value = 1; }
static void answer(std::string &value) { value = "an answer too long to be held in place " + std::to_string(serial < 0 ? 0 : ++serial); }
[[maybe_unused]] static void answer(Note &note) { answer(note.text), note.fixed = "fixed"; }
template <class T> static void answer(std::optional<T> &value) { answer(value.emplace()); }
template <class T, auto Ok> static void answer(Result<T, Ok> &result) { answer(result.value); }

template <class T> static T fresh() {
    if constexpr (!std::is_void_v<T>) {
        T value{};
        answer(value);
        return value;
    }
}

static Host host;

struct Whole : Api, ApiExtras {
    void churn(int frames) override {
        while (frames-- > 0) host.begin_frame();
    }
    METHODS
};

struct Bare final : Whole {};

enum How { usual, steady, lasting, off_thread, no_extras, gone };

static const struct Trial {
    int function, way;
    const char *promise;
    bool refused;
    How how;
} trials[] = {TRIALS};

static void on_another_thread(std::function<void()> work) {
#ifdef _WIN32
    const auto start = [](void *fn) -> DWORD { return (*static_cast<std::function<void()> *>(fn))(), 0; };
    WaitForSingleObject(CreateThread(nullptr, 0, start, &work, 0, nullptr), INFINITE);
#else
    std::thread(work).join();
#endif
}

int main(int, char **argv) {
    Whole whole;
    Bare bare;
    const ApiTable with_extras(host, whole, &whole);
    const ApiTable without_extras(host, bare);
    host.on_problem = [](const Problem &problem) { EXPECT(problem.kind != Problem::host_exception); };
    auto &plugin = host.open(argv[1]), &unloaded = host.open(argv[2]);
    unloaded.unload();

    const auto attempt = [&](const Trial &trial) {
        const NAME_api *table = trial.how == no_extras ? without_extras.get() : with_extras.get();
        auto *self = (trial.how == gone ? unloaded : plugin).handle<NAME_plugin *>();
        return plugin.NAME_try(table, self, trial.function, trial.way);
    };
    std::vector<Trial> proper;
    int refusals = 0;
    for (const Trial &trial : trials) {
        int line = reached = 0;
        if (trial.how == off_thread) {
            on_another_thread([&] { line = attempt(trial); });
        } else {
            line = attempt(trial);
        }
        constexpr int untried = -2;
        if (line != untried && (line != 0 || trial.refused != (reached == 0))) {
            std::printf("call%d, %s: reached the host %d times, and failed on line %d\n", trial.function, trial.promise, reached, line);
            failures++;
        }
        refusals += line == 0 && trial.refused;
        if (trial.how == steady || trial.how == lasting) proper.push_back(trial);
    }

    long count = 100000;
    const auto heap_after = [&](std::size_t rounds) {
        for (; rounds > 0; --rounds, host.begin_frame())
            for (const Trial &trial : proper) serial = trial.how == lasting ? -1 : count += 9, attempt(trial);
        return static_cast<long>(heap);
    };
    const long before = heap_after(10), grown = heap_after(500) - before;
    std::printf("%d trials, %d refusals; the heap grew by %ld bytes\n", static_cast<int>(std::size(trials)), refusals, grown);
    EXPECT(refusals > 100 && grown < 1000);
    return failures;
}
