#pragma once

#include <span>

#include "journal/files/ledger.hpp"
#include "journal/segments/packing.hpp"

namespace ecsd::replication {

/// A journal, as far as its epochs describe it.
struct Outline {
    std::span<const journal::Ledger::Epoch> epochs;
    journal::Place end;
};

struct SharedEnd {
    /// The follower's records after this are not the leader's.
    journal::Place place;
    /// The epochs prove that those up to it are.
    bool is_proven = false;
};

/// Rule `cut_by_epoch` of tests/failover_model. One leader wrote all of an epoch's records, so two
/// journals that have it are the same up to where the first of them leaves it.
SharedEnd find_shared_end(const Outline& leader, const Outline& follower);

}  // namespace ecsd::replication
