#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/invariant.hpp>

namespace ecsd::test {

/// A move-only number that counts its instances, and aborts if it is used after being destroyed
/// or moved as bytes.
class Tracked {
public:
    static constexpr int moved_from = -1;
    static inline std::size_t alive = 0;

    explicit Tracked(int value = 0) noexcept : value_(value) { ++alive; }
    Tracked(Tracked&& other) noexcept : Tracked(other.take()) {}
    Tracked& operator=(Tracked&& other) noexcept {
        check();
        value_ = other.take();
        return *this;
    }
    ~Tracked() {
        check();
        self_ = nullptr;
        --alive;
    }

    operator int() const noexcept {
        check();
        return value_;
    }

private:
    void check() const noexcept { invariant(self_ == this, "an element in use is alive"); }
    int take() noexcept {
        check();
        return std::exchange(value_, moved_from);
    }

    const Tracked* volatile self_ = this;  // Or the destructor's store is optimised away.
    int value_;
};

/// A string too long to be inline, so that copying it allocates.
inline std::string long_text(std::size_t number) {
    return std::to_string(number).append(32, '.');
}

template <class Range>
std::vector<int> numbers(const Range& range) {
    return {range.begin(), range.end()};
}

template <class Range>
std::vector<std::string> texts(const Range& range) {
    return {range.begin(), range.end()};
}

}  // namespace ecsd::test
