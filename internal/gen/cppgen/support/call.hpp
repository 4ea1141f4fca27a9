// Making calls to the other side, and serving its calls.
#ifndef ABIKIT_SUPPORT_CALL_HPP
#define ABIKIT_SUPPORT_CALL_HPP

#include <cstdarg>
#include <functional>

#include "callback.hpp"
#include "write.hpp"

namespace abikit {

// An object that the other side made: a handle or a client. It is destroyed with this,
// unless its plugin has unloaded by then. It is false if the other side made none.
template <class T> class Owned {
public:
    Owned() = default;
    Owned(detail::Link &link, T object, bool made, std::function<void(T)> destroy, std::vector<std::size_t> remembered)
        : link_(&link), object_(object), destroy_(made ? std::move(destroy) : nullptr),
          remembered_(std::move(remembered)) {}
    Owned(Owned &&other) noexcept { swap(other); }
    Owned &operator=(Owned other) noexcept { return swap(other), *this; }

    ~Owned() {
        try {
            if (destroy_ && link_->loaded()) destroy_(object_);
        } catch (...) {
            detail::report(*link_, "the destruction of an object");
        }
    }

    explicit operator bool() const noexcept { return static_cast<bool>(destroy_); }
    const T *operator->() const { return &get(); }
    const T &get() const { return destroy_ ? object_ : throw std::logic_error("there is no object"); }

    // An argument of the call that made it, on which the length of a buffer depends.
    std::size_t remembered(std::size_t i) const { return remembered_.at(i); }

private:
    void swap(Owned &other) noexcept {
        std::swap(link_, other.link_);
        std::swap(object_, other.object_);
        destroy_.swap(other.destroy_);
        remembered_.swap(other.remembered_);
    }

    detail::Link *link_ = nullptr;
    T object_{};
    std::function<void(T)> destroy_;
    std::vector<std::size_t> remembered_;
};

} // namespace abikit

namespace abikit::detail {

// A call to the other side. It is the arena for the arguments, and takes back the
// callbacks among them unless the call is settled as accepted.
class Call : public Arena {
public:
    Call(Link &link, const char *member, std::string_view about = {}, int thread = 0) noexcept
        : Arena(link, nullptr, &held_), visit_(link, member, thread) {
        held_.member = member;
        held_.about = about;
    }

    ~Call() {
        for (const auto &[id, lent] : held_.lent)
            if (!accepted_ || lent->lifetime == Lifetime::call) leases().end(id);
    }

    // False if the other side is gone.
    explicit operator bool() const noexcept { return static_cast<bool>(visit_); }

    // Passes on a function that the other side has.
    template <class Function> Function present(Function function) const {
        if (!visit_) throw Refused(std::string(held_.member) + " was called after its plugin unloaded");
        if (!function) throw Refused(std::string("the other side has no ") + held_.member);
        return function;
    }

    template <class Client, class Table, class Function>
    Function member(const Client &client, Function Table::*slot) const {
        if (visit_ && client && !client.covers(slot))
            throw Refused(std::string("the other side is too old for ") + held_.member);
        return present(visit_ && client ? client.api()->*slot : nullptr);
    }

    void reject_argument(bool bad) const {
        if (bad)
            throw std::invalid_argument(std::string(held_.member) + " was given an argument that the spec rules out");
    }

    void reject_result(bool bad) const {
        if (bad) throw Refused(std::string(held_.member) + " gave a NULL or malformed answer");
    }

    // Throws what a callback for this call alone threw, or Refused if a registration failed.
    void settle(bool accepted) {
        accepted_ = accepted;
        for (const auto &entry : held_.lent) {
            const Lease &lent = *entry.second;
            if (lent.thrown) std::rethrow_exception(lent.thrown);
            if (!accepted && lent.lifetime > Lifetime::once) throw Refused(lent.where + " was refused");
        }
    }

    // Is settle for a result that names the registration.
    template <class Handle> void settle(std::string_view type, Handle handle) {
        settle(handle != 0);
        for (const auto &entry : held_.lent) leases().name(entry.first, type, count(handle));
    }

    template <class Handle> void release(std::string_view type, Handle handle) const noexcept {
        if (handle != 0) leases().end(link(), type, count(handle));
    }

    static void release(Subscription subscription) noexcept { leases().end(subscription.id()); }

    // The function that C knows a subscription by. Once that has ended, it is one that C does not know.
    template <class Fn> static typename Fn::Function alias(Subscription subscription) noexcept {
        const auto lent = leases().find(subscription.id(), false);
        return Fn::alias(lent ? lent->slot : 0);
    }

private:
    Visit visit_;
    Scratch held_;
    bool accepted_ = false;
};

inline Subscription subscription(void *context) noexcept { return Subscription(reinterpret_cast<Leases::Id>(context)); }

// Returns a copy once the original has been freed.
template <class T, class Free> T then(T copy, Free free) {
    free();
    return copy;
}

// A caller's buffer for the other side to fill.
template <class T> class Room {
public:
    Room(std::size_t capacity, std::size_t limit) : all_(at_most(capacity, limit)), limit_(limit) {}

    T *data() noexcept { return all_.data(); }
    std::size_t size() const noexcept { return all_.size(); }

    // Makes room for an answer of that full length, and reports whether to ask again.
    bool grow(std::size_t full, std::size_t terminator = 0) {
        const std::size_t needed = at_most(full + terminator, limit_);
        if (needed <= all_.size()) return false;
        all_.assign(needed, T{});
        return true;
    }

    std::string text() const { return chars(all_.data(), all_.size()); }
    std::vector<T> first(std::size_t n) const { return vector<T>(all_.data(), at_most(n, all_.size())); }

private:
    std::vector<T> all_;
    std::size_t limit_;
};

// The base of each generated client: a view of the other side's Table, which is cheap to copy.
template <class Table, auto SizeField = nullptr> class Client {
public:
    Client() noexcept = default;
    Client(Link &link, const Table *table) noexcept : link_(&link), table_(table) {}
    Client(const Table *table) noexcept : table_(table) {}

    explicit operator bool() const noexcept { return table_ != nullptr; }

    // The C table.
    const Table *api() const noexcept { return table_; }
    const Table *operator->() const noexcept { return table_; }

    // Whether the other side has a function, such as offers(&Table::member).
    template <class Function> bool offers(Function Table::*slot) const noexcept {
        return table_ && link_->loaded() && covers(slot) && table_->*slot != nullptr;
    }

protected:
    Link *link_ = &unlinked;
    const Table *table_ = nullptr;
    const void *object_ = nullptr; // on which an extension was looked up

private:
    friend class Call;

    template <class Function> bool covers([[maybe_unused]] Function Table::*slot) const noexcept {
        if constexpr (std::is_null_pointer_v<decltype(SizeField)>) {
            return true;
        } else {
            const auto offset =
                reinterpret_cast<const char *>(&(table_->*slot)) - reinterpret_cast<const char *>(table_);
            return count(offset) + sizeof(Function) <= count(table_->*SizeField);
        }
    }
};

// A C table with the way from its address to what serves it.
template <class C> struct Anchor {
    C table;
    void *impl;
    void *server;
};

template <class Interface, class C> Interface &behind(const C *table) noexcept {
    return *static_cast<Interface *>(pointer<const Anchor<C> *>(table)->impl);
}

struct VaList {
    ~VaList() { va_end(list); }
    std::va_list list;
};

// The way to what serves a table, for a function that is not given its address.
template <class Table> ABIKIT_HIDDEN inline std::atomic<Table *> bound{nullptr};

template <class Table> class Binding {
public:
    explicit Binding(Table *table) {
        if (Table *none = nullptr; !bound<Table>.compare_exchange_strong(none, table))
            throw std::logic_error("a class can implement only one table of a type at a time");
    }
    Binding(const Binding &) = delete;
    Binding &operator=(const Binding &) = delete;
    ~Binding() { bound<Table> = nullptr; }
};

// A call from the other side to a table's function.
template <class Table> class Serving {
public:
    explicit Serving(const char *member) noexcept
        : table_(bound<Table>.load(std::memory_order_acquire)), member_(member) {}
    Serving(const char *member, const void *self) noexcept
        : table_(self ? static_cast<Table *>(pointer<const decltype(Table::anchor_) *>(self)->server) : nullptr),
          member_(member) {}

    bool closed() const noexcept { return !table_; }

    Table *operator->() const noexcept { return table_; }
    const char *member() const noexcept { return member_; }

private:
    Table *table_;
    const char *member_;
};

// Throws with the name of a slot that the table's size covers and that is NULL.
template <class Function> constexpr void require_slot(bool covered, const Function &slot, const char *name) {
    if (covered && slot == nullptr) throw std::logic_error(std::string(name) + " is NULL");
}

} // namespace abikit::detail

#endif
