#pragma once

#include <chrono>
#include <optional>

#include "journal/environment.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/ledger.hpp"

namespace ecsd::journal {

/// Says in the log how far a long recovery has come.
class RecoveryProgress {
public:
    static constexpr std::chrono::seconds interval{2};

    /// The replay starts from `start`.
    RecoveryProgress(const Environment& environment, const Archive& archive, const Ledger& start);

    /// For after each record.
    void report(const Ledger& ledger);

private:
    const Environment& environment_;
    const Archive& archive_;
    Sequence start_;
    std::optional<Sequence> end_;
    std::chrono::steady_clock::time_point next_report_;
};

}  // namespace ecsd::journal
