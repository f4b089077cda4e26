#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <utility>

#include "commands/history_admin.hpp"
#include "journal/environment.hpp"
#include "journal/files/ledger.hpp"
#include "journal/inventory.hpp"
#include "journal/snapshotter.hpp"

namespace ecsd::journal {

/// Gives moments their labels. The ledger holds the list.
class Marks {
public:
    static constexpr std::size_t max_count = 10'000;

    /// Adds a mark's record to the journal, or says why there is no room for it.
    using Append = std::function<Result<void>(const ByteWriter& payload)>;

    Marks(const Environment& environment, Ledger& ledger, const Inventory& inventory,
          Snapshotter& snapshotter, Append append)
        : environment_(environment),
          ledger_(ledger),
          inventory_(inventory),
          snapshotter_(snapshotter),
          append_(std::move(append)) {}

    void add(const wire::Mark& command, const records::Origin& origin,
             const commands::HistoryAdmin::Answer& answer);

    /// Takes note of what pruning and users have removed from the directory.
    void forget_removed();

private:
    Result<void> check_new_label(std::string_view label) const;

    const Environment& environment_;
    Ledger& ledger_;
    const Inventory& inventory_;
    Snapshotter& snapshotter_;
    Append append_;
};

}  // namespace ecsd::journal
