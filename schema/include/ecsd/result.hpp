#pragma once

#include <optional>
#include <utility>
#include <variant>

#include <ecsd/error.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd {

/// A value or an `Error`, shaped like `std::expected`.
///
/// Test it and use `*`, or call `value()`, which throws `Exception` on an error.
template <class T>
class [[nodiscard]] Result {
public:
    Result(const T& value) : state_(std::in_place_index<0>, value) {}
    Result(T&& value) : state_(std::in_place_index<0>, std::move(value)) {}
    Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

    bool has_value() const noexcept { return state_.index() == 0; }
    explicit operator bool() const noexcept { return has_value(); }

    T& value() & { return checked<T>(*this); }
    const T& value() const& { return checked<const T>(*this); }
    /// By value, so that `for (auto x : f().value())` does not dangle.
    T value() && { return std::move(value()); }

    T& operator*() & noexcept { return *operator->(); }
    const T& operator*() const& noexcept { return *operator->(); }
    T operator*() && { return std::move(*operator->()); }

    T* operator->() noexcept { return const_cast<T*>(std::as_const(*this).operator->()); }
    const T* operator->() const noexcept {
        invariant(has_value(), "a Result is tested before its value is used");
        return std::get_if<0>(&state_);
    }

    const Error& error() const noexcept {
        invariant(!has_value(), "only a failed Result has an error");
        return *std::get_if<1>(&state_);
    }

private:
    template <class Value, class Self>
    static Value& checked(Self& self) {
        if (!self) {
            throw Exception(self.error());
        }
        return *self;
    }

    std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
public:
    Result() = default;
    Result(Error error) : error_(std::move(error)) {}

    bool has_value() const noexcept { return !error_; }
    explicit operator bool() const noexcept { return has_value(); }

    void value() const {
        if (error_) {
            throw Exception(*error_);
        }
    }

    const Error& error() const noexcept {
        invariant(!has_value(), "only a failed Result has an error");
        return *error_;
    }

private:
    std::optional<Error> error_;
};

}  // namespace ecsd
