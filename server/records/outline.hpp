#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace ecsd::records {

/// A stretch of a change's payload that other changes are likely to repeat, or nearly so.
struct Piece {
    enum class Role : std::uint8_t {
        /// The origin, up to its note.
        sender,
        note,
        /// An operation's kind, and the entities that it changes.
        targets,
        /// What a cascade comes from, or what an operation writes.
        values,
        /// What a rename gives.
        names,
        /// The start of an update that has a filter.
        filter,
        /// The text, the trees or the parameters of an update.
        formula,
        /// The end of the operations, and what follows.
        results,
        /// All the rest, from an operation that has no outline, such as a definition.
        unknown,
    };

    Role role;
    std::span<const std::byte> bytes;
    /// Pieces of one role and size are most alike if these bytes are the same.
    std::span<const std::byte> family;
};

/// Cuts a change's payload into pieces, and visits them in order until `visit` returns false. It
/// decodes no operation and allocates nothing. Whatever the bytes, the pieces add up to them,
/// and none is empty.
void outline(std::span<const std::byte> payload, const std::function<bool(const Piece&)>& visit);

}  // namespace ecsd::records
