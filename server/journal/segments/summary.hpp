#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "journal/files/format.hpp"
#include "journal/files/interest.hpp"
#include "records/operation_codec.hpp"

// The journal's index: for each block of a compressed segment, a summary of whom its records
// concern. Its tests may say yes wrongly, but never no. docs/reference/formats.md gives the
// encoding.

namespace ecsd::journal {

/// A block with more kinds of filtered update than this counts as matching any entity.
inline constexpr std::size_t max_summarised_filters = 64;

class Summariser {
public:
    void add(const Record& record);

    /// Writes the summary of the records since the last one.
    void finish(ByteWriter& out);

private:
    /// Slots from `first` to `last`, both included.
    struct Run {
        std::uint32_t first;
        std::uint32_t last;
    };

    void add(const records::Operation& operation);
    void add(records::Entities entities);
    void merge_runs();

    bool concerns_all_ = false;
    std::set<std::uint32_t> name_hashes_;
    /// For each filtered update, the components that a match must have.
    std::set<std::set<ComponentId>> filters_;
    std::vector<Run> runs_;
    /// How many there were after they were last merged.
    std::size_t merged_runs_ = 0;
    records::OperationReader operations_;
};

/// Whether a block with this summary may hold a record that the reader must be given.
bool may_concern(std::span<const std::byte> summary, const Interest& interest);

/// The same for one record. It is much quicker than decoding it.
bool may_concern(const Record& record, const Interest& interest);

}  // namespace ecsd::journal
