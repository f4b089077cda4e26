#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "journal/admin/spending.hpp"
#include "journal/settings.hpp"
#include "types/catalog.hpp"

// How far back history will reach, and what to do if that is not far enough.

namespace ecsd::journal {

struct Growth {
    /// In bytes a second, as records are written.
    double journal = 0;
    double samples = 0;
    /// What compression leaves of each byte of the journal.
    double kept_part = 1;
    std::uint64_t snapshot_bytes = 0;
    /// What the disk lets the directory grow to.
    std::uint64_t room = UINT64_MAX;
};

struct Reach {
    std::chrono::seconds history;
    std::chrono::seconds samples;
};

/// Neither is longer than `retain_age`.
Reach reach_at(const Growth& growth, const Settings& settings);

/// Sentences that name what fills the journal, and say how to keep more of it.
std::string advice_on(const Spending& spending, const Catalog& catalog);

}  // namespace ecsd::journal
