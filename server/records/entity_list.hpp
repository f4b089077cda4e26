#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include <ecsd/entity.hpp>

#include "records/bytes.hpp"

namespace ecsd::records {

/// Stores handles as runs of consecutive slots with one generation or, where that would be no
/// shorter, as they are.
void write_entities(ByteWriter& out, std::span<const Entity> entities);

/// Replaces the contents of `entities`.
void read_entities(ByteReader& in, std::vector<Entity>& entities);

/// A list of handles that is looked at where it is stored.
class StoredEntities {
public:
    static StoredEntities read(ByteReader& in);

    std::uint64_t size() const;
    bool has_any(const std::set<Entity>& wanted) const;

private:
    /// One of them is empty.
    std::span<const std::byte> handles_;
    std::span<const std::byte> runs_;
};

}  // namespace ecsd::records
