// Making C values of C++ ones.
#ifndef ABIKIT_SUPPORT_WRITE_HPP
#define ABIKIT_SUPPORT_WRITE_HPP

#include <cstdlib>

#include "read.hpp"

namespace abikit::detail {

template <class N> constexpr N pack(Version version, int minor_bits) noexcept {
    return static_cast<N>(count(version.major) << minor_bits | count(version.minor));
}

template <class N> N length(std::size_t size) {
    if (count(static_cast<N>(size)) != size) throw std::length_error("an array is too long for its length's C type");
    return static_cast<N>(size);
}

// The length that several arrays share. An empty one stands for NULL.
template <class N> N length(std::initializer_list<std::size_t> sizes) {
    const std::size_t longest = *std::max_element(sizes.begin(), sizes.end());
    for (const std::size_t size : sizes)
        if (size != 0 && size != longest) throw std::length_error("arrays that share a length differ in size");
    return length<N>(longest);
}

// Passes on an array that must have n elements, or be empty for NULL.
template <class Array> const Array &exactly(const Array &array, std::size_t n) {
    if (!array.empty() && array.size() != n) throw std::length_error("an array is not of the size that the spec fixes");
    return array;
}

// The same, for one that may be longer.
template <class Array> const Array &at_least(const Array &array, std::size_t n) {
    if (!array.empty() && array.size() < n) throw std::length_error("a buffer is shorter than the call needs");
    return array;
}

template <class T> T *data(Span<T> array) noexcept { return array.empty() ? nullptr : array.data(); }

inline void reject_nul(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) throw std::invalid_argument("a text for C holds a NUL");
}

// A copy for the other side to free.
inline char *duplicate(const OptionalText &text) {
    if (!text) return nullptr;
    reject_nul(*text);
    auto *copy = static_cast<char *>(std::calloc(text->size() + 1, 1));
    if (!copy) throw std::bad_alloc();
    text->copy(copy, text->size());
    return copy;
}

// Copies as much as fits into a caller's buffer, and returns the full length.
inline std::size_t fill(char *to, std::size_t capacity, std::string_view from) noexcept {
    if (to && capacity > 0) to[from.copy(to, capacity - 1)] = '\0';
    return from.size();
}

template <class T> std::size_t fill(void *to, std::size_t capacity, const std::vector<T> &from) noexcept {
    if (to) std::copy_n(from.begin(), at_most(from.size(), capacity), static_cast<T *>(to));
    return from.size();
}

// Zeroes an output before the checks, so a length that they would refuse is not believed.
template <class T> void clear(T *to, std::size_t n = 1, std::size_t limit = 1) noexcept {
    if (to && n <= limit) std::memset(to, 0, n * sizeof(std::conditional_t<std::is_void_v<T>, char, T>));
}

template <class C, class N> void clear(C *to, N C::*size_field) noexcept {
    if (!to) return;
    const N size = to->*size_field;
    std::memset(to, 0, at_most(size, sizeof(C)));
    to->*size_field = size;
}

// GCC zeroes more than 64 bytes with a string instruction, which takes longer than the rest of a call.
template <std::size_t Size> void zero(void *to) noexcept {
    constexpr std::size_t first = Size <= 512 ? std::min<std::size_t>(Size, 64) : Size;
    std::memset(to, 0, first);
    if constexpr (first < Size) zero<Size - first>(static_cast<char *>(to) + first);
}

// What a call to the other side holds until it returns.
struct Scratch {
    const void *put(const void *from, std::size_t size, std::size_t alignment) {
        const std::size_t start = (used + alignment - 1) / alignment * alignment;
        if (alignment > alignof(Scratch) || start + size >= sizeof room)
            return blocks.emplace_back(from, size).bytes().data();
        if (size > 0) std::memcpy(room + start, from, size);
        room[start + size] = '\0';
        used = start + size + 1;
        return room + start;
    }

    const char *member;
    std::string_view about; // tells this call's callbacks from others in a report
    alignas(16) char room[384];
    std::size_t used = 0;
    std::vector<Block> blocks;
    std::vector<std::pair<Leases::Id, Leases::Pointer>> lent;
};

// Puts values where C can read them: in a pool, or else in a call's scratch.
class Arena {
public:
    explicit Arena(Link &link, Pool *pool = nullptr, Scratch *scratch = nullptr) noexcept
        : link_(link), pool_(pool), scratch_(scratch) {}

    Link &link() const noexcept { return link_; }

    Arena lasting(Lifetime lifetime) const { return Arena(link_, &link_.pool(lifetime), scratch_); }
    Arena until_next(std::string_view site) const { return Arena(link_, &link_.latest(site), scratch_); }

    const char *text(std::string_view from) const {
        if (const char *same = pool_ ? pool_->first(from) : nullptr) return same;
        reject_nul(from);
        return pool_ ? pool_->put_text(from) : counted_text(from);
    }

    const char *optional_text(const OptionalText &from) const { return from ? text(*from) : nullptr; }
    const char *counted_text(std::string_view from) const { return put(from.data(), from.size()); }

    template <class T> const T *array(Span<const T> from) const {
        return from.empty() || (scratch_ && !pool_) ? detail::data(from) : put(from.data(), from.size());
    }

    template <class Texts> const char *const *texts(const Texts &from) const {
        return pointers<const char>(from, false, [this](std::string_view one) { return text(one); });
    }

    template <class Texts> const char *const *text_list(const Texts &from) const {
        return pointers<const char>(from, true, [this](std::string_view one) { return text(one); });
    }

    template <class C> const C *const *record_list(Span<const ValueOf<C>> from) const {
        return pointers<const C>(from, true, [this](const ValueOf<C> &one) { return record<C>(one); });
    }

    template <class T> T *const *spans(Span<const Span<T>> from, std::size_t each) const {
        return pointers<T>(from, false, [each](const Span<T> &one) { return detail::data(at_least(one, each)); });
    }

    template <class C, class... Outer> C value(const ValueOf<C> &from, Outer... outer) const {
        C to;
        write(from, to, outer...);
        return to;
    }

    template <class C, class... Outer> const C *record(const ValueOf<C> &from, Outer... outer) const {
        C to;
        write(from, to, outer...);
        return put(&to, 1);
    }

    template <class C, class Optional, class... Outer>
    const C *optional_record(const Optional &from, Outer... outer) const {
        return from ? record<C>(*from, outer...) : nullptr;
    }

    template <class C, class... Outer> const C *records(Span<const ValueOf<C>> from, Outer... outer) const {
        std::vector<C> all(from.size());
        write_each(from, all.data(), all.size(), outer...);
        return all.empty() ? nullptr : put(all.data(), all.size());
    }

    template <class C, class... Outer>
    void write_each(Span<const ValueOf<C>> from, C *to, std::size_t room, Outer... outer) const {
        if (from.size() > room) throw std::length_error("an array has more elements than its field holds");
        for (const auto &one : from) write(one, *to++, outer...);
    }

    // Fills in as much of the other side's record as its size field covers, and leaves that field.
    template <class C, class N> void overwrite(C *to, const ValueOf<C> &from, N C::*size_field) const {
        const N size = to->*size_field;
        const std::size_t room = at_most(size, sizeof(C));
        C whole;
        try {
            write(from, room == sizeof(C) ? *to : whole);
        } catch (...) { // it is left empty, not half written
            std::memset(to, 0, room);
            to->*size_field = size;
            throw;
        }
        if (room < sizeof(C)) std::memcpy(to, &whole, room);
        to->*size_field = size;
    }

    // Returns a C function for each callback, and then their context.
    template <class... Fn> std::tuple<typename Fn::Function..., void *> lend(Lifetime lifetime, const Fn &...fn) const {
        void *context = nullptr;
        if ((goes_home(fn.target(), context) && ...)) return {fn.function()..., context};
        return relays<Fn...>(lease(lifetime, false, fn...), std::index_sequence_for<Fn...>(), fn...);
    }

    // Is lend for a callback that C will know by its function.
    template <class Fn> std::tuple<typename Fn::Function, void *> lend_alias(Lifetime lifetime, const Fn &fn) const {
        void *context = lease(lifetime, true, fn);
        return {context ? Fn::alias(leases().find(reinterpret_cast<Leases::Id>(context), false)->slot) : nullptr,
                context};
    }

private:
    template <class T> const T *put(const T *from, std::size_t n) const {
        if (scratch_ && !pool_) return static_cast<const T *>(scratch_->put(from, n * sizeof(T), alignof(T)));
        return static_cast<const T *>((pool_ ? *pool_ : link_.pool(Lifetime::plugin)).put(from, n * sizeof(T)));
    }

    // Padding is zero too, or equal records would not share a copy.
    template <class C, class... Outer> void write(const ValueOf<C> &from, C &to, Outer... outer) const {
        zero<sizeof to>(&to);
        Codec<C>::write(*this, from, to, outer...);
    }

    template <class T, class Range, class Convert>
    T *const *pointers(const Range &from, bool terminated, Convert convert) const {
        std::vector<T *> all;
        for (const auto &one : from) all.push_back(convert(one));
        if (terminated) all.push_back(nullptr);
        return all.empty() ? nullptr : put(all.data(), all.size());
    }

    // Reports whether a callback is NULL or the other side's own, with the context of those before it.
    bool goes_home(const Target &target, void *&context) const noexcept {
        if (target.closure || (context && target.context != context)) return false;
        context = target.context;
        return !target.function || target.owner == &link_.owner(target.function);
    }

    template <class... Fn> void *lease(Lifetime lifetime, bool needs_alias, const Fn &...fn) const {
        if (!(fn.function() || ...)) return nullptr;
        std::string where = scratch_ ? scratch_->member : "a callback", about(scratch_ ? scratch_->about : "");
        if (!about.empty()) where.append(" ").append(about);
        const Leases::Pointer made(new Lease{&link_, std::move(where), std::move(about), lifetime, {fn.target()...}});
        for (const Target &target : made->targets)
            if (target.closure) target.closure->link = &link_;
        if (scratch_) scratch_->lent.emplace_back(0, made);
        const Leases::Id id = leases().add(made, needs_alias);
        if (scratch_) scratch_->lent.back().first = id;
        return reinterpret_cast<void *>(id);
    }

    template <class... Fn, std::size_t... Slot>
    static std::tuple<typename Fn::Function..., void *> relays(void *context, std::index_sequence<Slot...>,
                                                               const Fn &...fn) {
        return {(fn.function() ? static_cast<typename Fn::Function>(Fn::template relay<Slot>) : nullptr)..., context};
    }

    Link &link_;
    Pool *pool_;
    Scratch *scratch_;
};

} // namespace abikit::detail

#endif
