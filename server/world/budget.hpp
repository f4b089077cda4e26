#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace ecsd::world {

/// A request ran into a limit. Like `std::bad_alloc` it can strike in the middle of any bulk
/// operation, so it is thrown, and the transaction rolls back.
class LimitExceeded : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// How much of something one request may still use.
class Budget {
public:
    /// Says what was exceeded, given the limit.
    using Complaint = std::string (*)(std::uint64_t limit);

    Budget(std::uint64_t limit, Complaint complaint) noexcept
        : limit_(limit), left_(limit), complaint_(complaint) {}

    /// Throws `LimitExceeded` if that is more than is left.
    void expect(std::uint64_t amount) const {
        if (amount > left_) [[unlikely]] {
            throw LimitExceeded(complaint_(limit_));
        }
    }

    void spend(std::uint64_t amount) {
        expect(amount);
        left_ -= amount;
    }

private:
    std::uint64_t limit_;
    std::uint64_t left_;
    Complaint complaint_;
};

}  // namespace ecsd::world
