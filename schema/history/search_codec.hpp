#pragma once

#include <cstdint>

#include <protocol_generated.h>

#include <ecsd/result.hpp>
#include <ecsd/search.hpp>

namespace ecsd {

/// The values that one history gives with `every`.
inline constexpr std::uint64_t max_history_steps = 100'000;
/// The `tail` of a history, which is held in memory.
inline constexpr std::uint64_t max_history_tail = 10'000;

/// Refuses a search that lacks what its kind needs, or has what that does not take. An error names
/// the flag of the command line.
Result<void> check_search(const Search& search);

flatbuffers::Offset<wire::Search> encode_search(flatbuffers::FlatBufferBuilder& builder,
                                                const Search& search);

/// Takes a verified table. The result is not yet checked.
Search decode_search(const wire::Search& table);

}  // namespace ecsd
