#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/random.hpp"

namespace bench {

struct Transfer {
    std::uint32_t payer;
    std::uint32_t payee;
    std::int64_t amount;
};

/// The balances that one server should hold.
class Accounts {
public:
    /// So much that no transfer is refused, in whatever order they run.
    static constexpr std::int64_t opening_balance = 1'000'000'000;

    explicit Accounts(std::size_t count) : balances_(count, opening_balance) {}

    std::span<const std::int64_t> balances() const { return balances_; }

    /// Makes random transfers. Models of the same size make the same ones.
    std::vector<Transfer> transfer(std::size_t count) {
        std::vector<Transfer> transfers(count);
        for (auto& [payer, payee, amount] : transfers) {
            payer = static_cast<std::uint32_t>(random_.below(balances_.size()));
            payee = static_cast<std::uint32_t>(random_.below(balances_.size()));
            amount = 1 + random_.below(100);
            balances_[payer] -= amount;
            balances_[payee] += amount;
        }
        return transfers;
    }

    /// One that must be refused.
    Transfer overdraft() const {
        return {0, static_cast<std::uint32_t>(balances_.size() - 1), balances_.front() + 1};
    }

private:
    std::vector<std::int64_t> balances_;
    ecsd::test::Random random_{1};
};

}  // namespace bench
