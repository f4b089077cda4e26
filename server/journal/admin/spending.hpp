#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "commands/history_admin.hpp"
#include "records/shares.hpp"
#include "types/catalog.hpp"

namespace ecsd::journal {

/// Counts what each component and each client adds to the journal.
class Spending {
public:
    /// Clients of further names count as one, under `other_clients`.
    static constexpr std::size_t max_clients = 1000;
    static constexpr std::string_view other_clients = "(others)";

    /// A record's header and results are divided as its operations are.
    void charge(std::string_view client, const records::Shares& shares,
                std::uint64_t stored_bytes) noexcept;

    /// Each has the largest first. A component that a migration converts starts again.
    std::vector<commands::JournalShare> by_component(const Catalog& catalog) const;
    std::vector<commands::JournalShare> by_client() const;
    std::uint64_t total() const noexcept { return total_; }

private:
    std::uint64_t& bytes_of(std::string_view client);

    /// By id.
    std::vector<std::uint64_t> components_;
    FlatHashMap<std::string, std::uint64_t> clients_;
    std::uint64_t total_ = 0;
};

}  // namespace ecsd::journal
