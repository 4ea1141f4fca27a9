// Checking what C hands over, and making C++ values of it.
#ifndef ABIKIT_SUPPORT_READ_HPP
#define ABIKIT_SUPPORT_READ_HPP

#include "link.hpp"

namespace abikit::detail {

// Generated for each C record: valid, if it has checks; Value, read and write, if it has a
// C++ form. Neither valid nor read looks past the size that it is given. Each also takes
// the outer record, if that has the length of a buffer.
template <class C> struct Codec;
template <class C> using ValueOf = typename Codec<C>::Value;

// Lets a name follow a type that C would write around it.
template <class T> using Type = T;

// Converts between pointers to data, where C's types are looser than the spec.
template <class To> To pointer(const void *from) noexcept { return static_cast<To>(const_cast<void *>(from)); }

constexpr std::size_t by_target([[maybe_unused]] std::size_t linux_amd64, [[maybe_unused]] std::size_t linux_arm64,
                                [[maybe_unused]] std::size_t windows_amd64) noexcept {
#if defined(_WIN32)
    return windows_amd64;
#elif defined(__aarch64__)
    return linux_arm64;
#else
    return linux_amd64;
#endif
}

// A length, or the one that a pointer leads to. A negative one becomes out_of_range.
template <class N> constexpr std::size_t count(N length) noexcept { return static_cast<std::size_t>(length); }
template <class N> constexpr std::size_t count(N *length) noexcept { return length ? count(*length) : 0; }

constexpr bool out_of_range(std::size_t length) noexcept { return length > count(INT64_MAX); }

// A length that cannot be more than most, whatever C says.
template <class N> constexpr std::size_t at_most(N length, std::size_t most) noexcept {
    return out_of_range(count(length)) ? 0 : count(length) < most ? count(length) : most;
}

// It is out_of_range if a factor is, or if it overflows.
template <class... N> constexpr std::size_t product(N... factors) noexcept {
    std::size_t all = 1;
    for (const std::size_t factor : {count(factors)...}) {
        if (out_of_range(factor)) return SIZE_MAX;
        all = factor != 0 && all > SIZE_MAX / factor ? SIZE_MAX : all * factor;
    }
    return all;
}

// The number of pointers before the first that is NULL.
template <class T> std::size_t listed(T *const *list) noexcept {
    std::size_t n = 0;
    while (list && list[n]) ++n;
    return n;
}

template <class T> bool holds_null(T *const *first, std::size_t n) noexcept {
    return first && std::find(first, first + n, nullptr) != first + n;
}

constexpr bool fits(std::size_t stride, std::size_t size, std::size_t alignment) noexcept {
    return !out_of_range(stride) && stride >= size && stride % alignment == 0;
}

template <class C> const C *element(const C *first, std::size_t i, std::size_t stride) noexcept {
    return static_cast<const C *>(static_cast<const void *>(reinterpret_cast<const char *>(first) + i * stride));
}

template <class C, class Test> bool any_of(const C *first, std::size_t n, std::size_t stride, Test test) noexcept {
    for (std::size_t i = 0; first && i < n; ++i)
        if (test(element(first, i, stride))) return true;
    return false;
}

template <class C, class... Outer>
bool malformed(const C *first, std::size_t n = 1, std::size_t stride = sizeof(C), Outer... outer) noexcept {
    return detail::any_of(first, n, stride,
                          [=](const C *record) { return !Codec<C>::valid(record, stride, outer...); });
}

// A major or a minor. One that no int holds is no version that anyone has.
template <class N> constexpr int version_part(N part) noexcept {
    return count(part) > INT_MAX ? INT_MAX : static_cast<int>(part);
}

template <class N> constexpr Version unpack(N packed, int minor_bits) noexcept {
    return {version_part(count(packed) >> minor_bits),
            version_part(count(packed) & ((std::size_t{1} << minor_bits) - 1))};
}

template <class Text = std::string_view> Text text(const char *from) { return Text(from ? from : ""); }

template <class Text = std::string_view> Text text(const char *from, std::size_t size) {
    return from ? Text(from, size) : Text();
}

inline std::optional<std::string> optional_text(const char *from) {
    return from ? std::optional<std::string>(from) : std::optional<std::string>();
}

// The text in an array, which need not end with a NUL.
inline std::string chars(const char *from, std::size_t size) { return {from, std::find(from, from + size, '\0')}; }

template <class T> Span<T> span(const void *from, std::size_t n) noexcept {
    return Span<T>(pointer<T *>(from), from ? n : 0);
}

template <class T> std::vector<Span<T>> spans(T *const *from, std::size_t n, std::size_t each) {
    std::vector<Span<T>> all;
    for (std::size_t i = 0; from && i < n; ++i) all.push_back(span<T>(from[i], each));
    return all;
}

template <class T> std::vector<T> vector(const void *from, std::size_t n) {
    const auto all = span<const T>(from, n);
    return std::vector<T>(all.begin(), all.end());
}

template <class T, std::size_t N> std::array<T, N> array(const void *from) noexcept {
    std::array<T, N> all;
    std::memcpy(all.data(), from, sizeof(T) * N);
    return all;
}

template <class Text = std::string_view> std::vector<Text> texts(const char *const *from, std::size_t n) {
    std::vector<Text> all;
    for (std::size_t i = 0; from && i < n; ++i) all.push_back(text<Text>(from[i]));
    return all;
}

template <class C, class... Outer> ValueOf<C> read(Link &link, const C *from, Outer... outer) {
    return from ? Codec<C>::read(link, from, sizeof(C), outer...) : ValueOf<C>{};
}

template <class C, class... Outer> std::optional<ValueOf<C>> read_optional(Link &link, const C *from, Outer... outer) {
    return from ? std::optional(detail::read(link, from, outer...)) : std::optional<ValueOf<C>>();
}

template <class C, class... Outer>
std::vector<ValueOf<C>> read_each(Link &link, const C *first, std::size_t n, std::size_t stride = sizeof(C),
                                  Outer... outer) {
    std::vector<ValueOf<C>> all;
    for (std::size_t i = 0; first && i < n; ++i)
        all.push_back(Codec<C>::read(link, element(first, i, stride), stride, outer...));
    return all;
}

template <class C> std::vector<ValueOf<C>> read_list(Link &link, const C *const *list) {
    std::vector<ValueOf<C>> all;
    for (; list && *list; ++list) all.push_back(detail::read(link, *list));
    return all;
}

template <class T> const T *address(const std::optional<T> &value) noexcept { return value ? &*value : nullptr; }

} // namespace abikit::detail

#endif
