#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "world/overseer.hpp"

namespace ecsd::world {

/// Says what was exceeded, given the limit.
using Complaint = std::string (*)(std::uint64_t limit);

/// A request ran into a limit. Like `std::bad_alloc` it can strike in the middle of any bulk
/// operation, so it is thrown, and the transaction rolls back.
class LimitExceeded : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    LimitExceeded(Complaint complaint, std::uint64_t limit)
        : std::runtime_error(complaint(limit)), complaint_(complaint) {}

    /// Whether the budget that ran out is one with this complaint.
    bool is_from(Complaint complaint) const noexcept { return complaint_ == complaint; }

private:
    Complaint complaint_ = nullptr;
};

/// How much of something one request may still use.
class Budget {
public:
    /// `overseer`, unless it is null, is told of what is spent, as steps of this `weight`.
    Budget(std::uint64_t limit, Complaint complaint, Overseer* overseer = nullptr,
           std::uint64_t weight = 0) noexcept
        : limit_(limit),
          left_(limit),
          complaint_(complaint),
          overseer_(overseer),
          weight_(weight) {}

    /// No work or memory comes to this much, so it needs no complaint.
    static Budget unlimited() noexcept { return {UINT64_MAX, nullptr}; }

    /// Throws `LimitExceeded` if that is more than is left.
    [[gnu::always_inline]] void expect(std::uint64_t amount) const {
        if (amount > left_) [[unlikely]] {
            complain();
        }
    }

    [[gnu::always_inline]] void spend(std::uint64_t amount) {
        expect(amount);
        left_ -= amount;
        if (overseer_ != nullptr) {
            overseer_->note(amount, weight_);
        }
    }

    /// Tells the overseer of progress in long work that has been paid for already.
    void progress(std::uint64_t steps) {
        if (overseer_ != nullptr) {
            overseer_->note(steps);
        }
    }

private:
    [[noreturn, gnu::cold, gnu::noinline]] void complain() const {
        throw LimitExceeded(complaint_, limit_);
    }

    std::uint64_t limit_;
    std::uint64_t left_;
    Complaint complaint_;
    Overseer* overseer_;
    std::uint64_t weight_;
};

}  // namespace ecsd::world
