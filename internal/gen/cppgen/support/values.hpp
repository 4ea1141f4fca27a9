// The types that generated C++ bindings take and return.
#ifndef ABIKIT_SUPPORT_VALUES_HPP
#define ABIKIT_SUPPORT_VALUES_HPP

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace abikit {

// Thrown when the other side refuses a registration, is too old for a function, is gone,
// or gives an answer that the spec rules out.
struct Refused : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Throw this from a callback or a table's method to give C a result of your choice, with
// a reply if the function has one. It is an answer, so nothing reports it.
struct Failure : std::runtime_error {
    template <class Code>
    Failure(Code code, const std::string &reply) : std::runtime_error(reply), result(static_cast<std::int64_t>(code)) {}

    std::int64_t result;
};

struct Version {
    int major = 0;
    int minor = 0;

    friend constexpr bool operator==(Version a, Version b) { return a.major == b.major && a.minor == b.minor; }
    friend constexpr bool operator!=(Version a, Version b) { return !(a == b); }
};

// A view of an array. It converts from and to std::span, which C++17 lacks.
template <class T> class Span {
    template <class Range> using Element = std::remove_pointer_t<decltype(std::data(std::declval<Range &>()))>;

public:
    using value_type = std::remove_const_t<T>;

    constexpr Span() noexcept = default;
    constexpr Span(T *data, std::size_t size) noexcept : data_(data), size_(size) {}
    constexpr Span(std::initializer_list<value_type> list) noexcept : Span(std::data(list), list.size()) {}

    template <class Range, class = std::enable_if_t<std::is_convertible_v<Element<Range> (*)[], T (*)[]>>>
    constexpr Span(Range &&range) noexcept : Span(std::data(range), std::size(range)) {}

    constexpr T *data() const noexcept { return data_; }
    constexpr std::size_t size() const noexcept { return size_; }
    constexpr bool empty() const noexcept { return size_ == 0; }
    constexpr T *begin() const noexcept { return data_; }
    constexpr T *end() const noexcept { return data_ + size_; }
    constexpr T &operator[](std::size_t i) const noexcept { return data_[i]; }

private:
    T *data_ = nullptr;
    std::size_t size_ = 0;
};

// The bytes of a text, without a NUL, or of a plain object.
template <class T> Span<const std::byte> bytes_of(const T &value) noexcept {
    if constexpr (std::is_convertible_v<const T &, std::string_view>) {
        const std::string_view text = value;
        return {reinterpret_cast<const std::byte *>(text.data()), text.size()};
    } else {
        static_assert(std::is_trivially_copyable_v<T>, "only a trivially copyable object is its bytes");
        return {reinterpret_cast<const std::byte *>(&value), sizeof value};
    }
}

// A text, or nullptr for none.
template <class Text> class NullableText : public std::optional<Text> {
    using Base = std::optional<Text>;

public:
    NullableText() = default;
    NullableText(std::nullopt_t) noexcept {}
    NullableText(std::string_view text) : Base(text) {}
    NullableText(const std::string &text) : Base(text) {}
    template <class Other> NullableText(const std::optional<Other> &text) : Base(text) {}
    NullableText(const char *text) : Base(text ? Base(text) : Base()) {}
};

using OptionalText = NullableText<std::string_view>; // an argument
using OptionalString = NullableText<std::string>;    // a field

// The standard operators would take a NullableText for a value, and find two absent texts unequal.
template <class A, class B> bool operator==(const NullableText<A> &a, const std::optional<B> &b) {
    return a && b ? *a == *b : !a && !b;
}
template <class A, class B> bool operator==(const std::optional<A> &a, const NullableText<B> &b) { return b == a; }
template <class A, class B> bool operator==(const NullableText<A> &a, const NullableText<B> &b) {
    return a == static_cast<const std::optional<B> &>(b);
}
template <class A, class B> bool operator!=(const NullableText<A> &a, const std::optional<B> &b) { return !(a == b); }
template <class A, class B> bool operator!=(const std::optional<A> &a, const NullableText<B> &b) { return !(b == a); }
template <class A, class B> bool operator!=(const NullableText<A> &a, const NullableText<B> &b) { return !(a == b); }

// A field's text, for which nullptr means "".
class LenientString : public std::string {
public:
    LenientString() = default;
    LenientString(std::string text) noexcept : std::string(std::move(text)) {}
    LenientString(std::string_view text) : std::string(text) {}
    LenientString(const char *text) : std::string(text ? text : "") {}
};

// A value of the C enum E, or one that a later minor has added, which E itself could
// not hold. It compares with enumerators, and a switch takes it.
template <class E> class Enum {
public:
    constexpr Enum() noexcept = default;
    constexpr Enum(E value) noexcept : value_(static_cast<int>(value)) {}
    template <class N, class = std::enable_if_t<std::is_integral_v<N>>>
    constexpr explicit Enum(N value) noexcept : value_(static_cast<int>(value)) {}

    constexpr operator int() const noexcept { return value_; }

private:
    int value_ = 0;
};

// A result code with the value that goes with it. A value alone means Ok.
template <class T, auto Ok> struct Result {
    using Code = decltype(Ok);

    Result() = default;
    Result(Code c, T v = {}) : code(c), value(std::move(v)) {}
    template <class U, class = std::enable_if_t<std::is_convertible_v<U, T> && !std::is_same_v<std::decay_t<U>, Code>>>
    Result(U &&v) : value(std::forward<U>(v)) {}

    explicit operator bool() const noexcept { return code == Ok; }
    const T &operator*() const noexcept { return value; }
    const T *operator->() const noexcept { return &value; }

    Code code = Ok;
    T value{};
};

// Room that a caller offers for an answer. The callee says how much it needs, and fills
// the room only if all of that fits.
template <class T> class Buffer {
public:
    Buffer() noexcept = default; // asks only for the size
    explicit Buffer(Span<T> room) noexcept : room_(room) {}

    Span<T> room() const noexcept { return room_; }
    std::size_t needed() const noexcept { return needed_; }
    bool fits() const noexcept { return needed_ <= room_.size(); }

    // The answer, or nothing if it did not fit. A text's includes its NUL.
    Span<const T> contents() const noexcept { return Span<const T>(room_.data(), fits() ? needed_ : 0); }

    // These are for the callee, and return fits().
    bool need(std::size_t size) noexcept {
        needed_ = size;
        return fits();
    }
    bool put(Span<const T> answer) noexcept {
        if (need(answer.size())) std::copy(answer.begin(), answer.end(), room_.begin());
        return fits();
    }
    bool put_text(std::string_view text) noexcept {
        static_assert(sizeof(T) == 1, "text goes into a buffer of characters or bytes");
        if (need(text.size() + 1)) room_[text.copy(reinterpret_cast<char *>(room_.data()), text.size())] = T{};
        return fits();
    }

private:
    Span<T> room_;
    std::size_t needed_ = 0;
};

// A pointer to a value of one of the Types. Something else in the call says which.
template <class... Types> class Choice {
    using Address = std::conditional_t<(std::is_const_v<Types> && ...), const void *, void *>;
    template <class T>
    static constexpr bool among = ((std::is_same_v<T, Types> || std::is_same_v<const T, Types>) || ...);

public:
    Choice() noexcept = default;
    template <class T, class = std::enable_if_t<among<T>>> Choice(T *value) noexcept : address_(value) {}

    template <class T> auto *as() const noexcept {
        static_assert(among<T>, "the spec does not let it point to that type");
        return static_cast<std::conditional_t<std::is_same_v<Address, void *>, T, const T> *>(address_);
    }

    Address address() const noexcept { return address_; }
    static Choice at(Address address) noexcept {
        Choice choice;
        choice.address_ = address;
        return choice;
    }

private:
    Address address_ = nullptr;
};

// Names a registration that the other side knows by its function. Pass it to the method
// that ends the registration.
class Subscription {
public:
    Subscription() noexcept = default;
    explicit Subscription(std::uintptr_t id) noexcept : id_(id) {}
    std::uintptr_t id() const noexcept { return id_; }

private:
    std::uintptr_t id_ = 0;
};

} // namespace abikit

#endif
