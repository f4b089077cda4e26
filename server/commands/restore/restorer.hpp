#pragma once

#include <optional>

#include "commands/host.hpp"
#include "commands/request.hpp"
#include "commands/restore/past_family.hpp"
#include "commands/restore/recent_revivals.hpp"
#include "commands/store.hpp"

namespace ecsd::commands {

/// Runs a store's restores. Each takes two steps: a reader answers its `question` away from the
/// world's thread, and `execute` then makes one ordinary change of that answer.
class Restorer {
public:
    /// It must outlive this.
    explicit Restorer(Store& store) : store_(store) {}

    /// Nothing if the store can answer the request by itself: it is no restore, must be refused,
    /// or has a receipt.
    std::optional<FamilyQuestion> question(const Request& request) const;

    /// It is refused as `not_applied` if the world has since changed in a way that matters. A new
    /// answer to the question may then do.
    Outcome execute(Request request, const PastFamily& family, Host& host);

private:
    Store& store_;
    RecentRevivals recent_;
};

}  // namespace ecsd::commands
