// Callbacks: lambdas that C can call, and C functions that C++ can.
#ifndef ABIKIT_SUPPORT_CALLBACK_HPP
#define ABIKIT_SUPPORT_CALLBACK_HPP

#include "link.hpp"

namespace abikit::detail {

constexpr std::size_t no_context = SIZE_MAX;

// A closure that a generated function calls.
template <class Signature> struct Body;
template <class R, class... Args> struct Body<R(Args...)> : Closure {
    template <class F> static constexpr bool fits = std::is_invocable_v<F &, Args...>;

    virtual R operator()(Args... args) = 0;
};

// Calls fn without the first argument.
template <class F> struct Shortened {
    F fn;

    template <class First, class... Rest>
    auto operator()(First &&, Rest &&...rest) -> std::invoke_result_t<F &, Rest...> {
        return fn(std::forward<Rest>(rest)...);
    }
};

// The base of each generated callback class Fn, whose C type has its context at ContextAt.
// Fn::Thunk has serve, the C function behind a lambda, and the answers refused, failed and done.
// It may have serve_plain for a lambda of the signature Plain, and Echoes if a lambda can do
// without its first argument.
template <class Fn, class C, class Signature, std::size_t ContextAt> class Callback;

template <class Fn, class CResult, class... CArgs, class R, class... Args, std::size_t ContextAt>
class Callback<Fn, CResult (*)(CArgs...), R(Args...), ContextAt> {
public:
    using Function = CResult (*)(CArgs...);

    Callback() = default;
    Callback(std::nullptr_t) {}

    // A function of the other side.
    Callback(Link &from, Function fn, void *context) noexcept : target_{reinterpret_cast<Code>(fn), context} {
        if (fn) target_.owner = &from.owner(target_.function);
    }

    // A callable that takes what operator() takes, or the C arguments without the context.
    // It may leave out the name that it was registered under, or the length of an array of C records.
    // If it returns nothing where a bool or a result code is due, the answer is yes.
    template <class F, class = std::enable_if_t<!std::is_base_of_v<Callback, F>>> Callback(F fn) {
        if constexpr (std::is_pointer_v<F>) {
            if (!fn) return;
        }
        if constexpr (ContextAt == no_context) {
            static_assert(std::is_convertible_v<F, Function>,
                          "this callback has no context, so it must be a C function");
            target_.function = reinterpret_cast<Code>(static_cast<Function>(fn));
        } else if constexpr (Body<Typed>::template fits<F>) {
            enclose(new BodyOf<F, Typed>(std::move(fn)), Fn::Thunk::serve);
        } else if constexpr (is_shortened<F>(0)) {
            enclose(new BodyOf<Shortened<F>, Typed>(Shortened<F>{std::move(fn)}), Fn::Thunk::serve);
        } else if constexpr (is_plain<F>(0)) {
            enclose(new BodyOf<F, typename Fn::Thunk::Plain>(std::move(fn)), Fn::Thunk::serve_plain);
        } else {
            enclose(new Raw<F>(std::move(fn)), Raw<F>::serve);
        }
    }

    // False if there is no function, or its plugin has unloaded. Calling it then does nothing.
    explicit operator bool() const noexcept { return target_.function && target_.owner->loaded(); }

    Function function() const noexcept { return reinterpret_cast<Function>(target_.function); }
    const Target &target() const noexcept { return target_; }

    // The function that C gets for a lease's target.
    template <std::size_t Slot> static CResult relay(CArgs... args) noexcept { return run(Slot, {args...}); }

    static Function alias(std::size_t slot) noexcept {
        return alias(slot, std::make_index_sequence<Leases::aliases + 1>());
    }

protected:
    using Typed = R(Args...);

    template <class Signature = Typed> static Body<Signature> &body(void *context) noexcept {
        return static_cast<Body<Signature> &>(*static_cast<Closure *>(context));
    }

private:
    template <class F> static constexpr bool is_shortened(long) { return false; }
    template <class F, class Own = Fn, class = typename Own::Thunk::Echoes> static constexpr bool is_shortened(int) {
        return Body<Typed>::template fits<Shortened<F>>;
    }

    template <class F> static constexpr bool is_plain(long) { return false; }
    template <class F, class Own = Fn, class Plain = typename Own::Thunk::Plain> static constexpr bool is_plain(int) {
        return Body<Plain>::template fits<F>;
    }

    template <class Answer, class F, class... Given> static Answer invoke(F &fn, Given &&...args) {
        if constexpr (std::is_void_v<Answer>) {
            fn(std::forward<Given>(args)...);
        } else if constexpr (std::is_void_v<std::invoke_result_t<F &, Given...>>) {
            fn(std::forward<Given>(args)...);
            return Fn::Thunk::done; // an error here: this callback must return a value
        } else {
            return fn(std::forward<Given>(args)...);
        }
    }

    template <class F, class Signature> struct BodyOf;
    template <class F, class... Taken> struct BodyOf<F, R(Taken...)> final : Body<R(Taken...)> {
        explicit BodyOf(F f) : fn(std::move(f)) {}
        R operator()(Taken... args) override { return invoke<R>(fn, std::forward<Taken>(args)...); }
        F fn;
    };

    template <class F> struct Raw final : Closure {
        explicit Raw(F f) : fn(std::move(f)) {}

        static CResult serve(CArgs... args) {
            return call({args...}, std::make_index_sequence<sizeof...(CArgs) - 1>());
        }

        template <std::size_t... I> static CResult call(std::tuple<CArgs...> args, std::index_sequence<I...>) {
            static_assert(
                std::is_invocable_v<F &, decltype(std::get<I + (I >= ContextAt)>(args))...>,
                "the callable takes neither the arguments of this callback's operator() nor those of its C type");
            auto &raw = static_cast<Raw &>(*static_cast<Closure *>(std::get<ContextAt>(args)));
            return invoke<CResult>(raw.fn, std::get<I + (I >= ContextAt)>(args)...);
        }

        F fn;
    };

    void enclose(Closure *closure, Function serve) {
        target_.closure.reset(closure);
        target_.function = reinterpret_cast<Code>(serve);
        target_.context = closure;
    }

    template <std::size_t... Slot> static Function alias(std::size_t slot, std::index_sequence<Slot...>) noexcept {
        const Function all[] = {relay<Slot>...};
        return all[slot];
    }

    static CResult refusal() noexcept {
        if constexpr (!std::is_void_v<CResult>) return Fn::Thunk::refused;
    }

    static CResult run(std::size_t slot, std::tuple<CArgs...> args) noexcept {
        void *&context = std::get<ContextAt>(args);
        const auto lease = leases().find(reinterpret_cast<Leases::Id>(context), true); // it may end as it runs
        if (!lease || lease->threw || slot - lease->slot >= lease->targets.size()) return refusal();
        const Target &target = lease->targets[slot - lease->slot];
        const Visit visit(*target.owner, lease->where.c_str());
        if (!visit) return refusal();
        context = target.context;
        try {
            return std::apply(reinterpret_cast<Function>(target.function), args);
        } catch (...) {
            if (lease->lifetime == Lifetime::call && !chosen_result<CResult>()) {
                if (!lease->threw.exchange(true)) lease->thrown = std::current_exception();
                return refusal();
            }
            if constexpr (std::is_void_v<CResult>) {
                report(*lease->link, lease->where.c_str());
            } else {
                return answer<CResult>(*lease->link, lease->where.c_str(), Fn::Thunk::failed);
            }
        }
    }

    Target target_;
};

} // namespace abikit::detail

#endif
