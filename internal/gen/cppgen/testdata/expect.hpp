#include <cstdio>
#include <exception>
#include <string_view>

#ifdef _WIN32
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#endif

[[maybe_unused]] static int failures;

#define EXPECT(...) \
    static_cast<void>((__VA_ARGS__) || (failures++, std::printf("line %d: not so: %s\n", __LINE__, #__VA_ARGS__)))

// Reports whether fn throws an E whose text holds part.
template <class E, class F> static bool throws(std::string_view part, F fn) {
    try {
        fn();
    } catch (const E &e) {
        if (std::string_view(e.what()).find(part) != std::string_view::npos) return true;
        std::printf("it threw: %s\n", e.what());
    }
    return false;
}
