#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/restoration.hpp>
#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"

// What passes between the world's thread and the reader of the past, for a restore. Both are the
// same program, so these bytes are no part of any format.

namespace ecsd::commands {

inline constexpr std::size_t max_restored_entities = 65'536;
/// Of their names and values.
inline constexpr std::size_t max_restored_bytes = 64 * mebibyte;
/// For the remarks of a report, and again for its acquired entities.
inline constexpr std::size_t max_listed_in_report = 10'000;

struct FamilyQuestion {
    /// As at the moment. A name comes before the handle.
    NamedEntity root;
    std::string moment;

    std::vector<std::byte> encode() const;
    static FamilyQuestion decode(std::span<const std::byte> bytes);
};

/// An entity, the *root*, with all that a despawn would have taken along at some moment, and what
/// has become of each since.
struct PastFamily {
    /// Values, and the rest of what is said of them.
    static constexpr std::size_t max_encoded_bytes = 4 * max_restored_bytes;

    struct Value {
        /// In the catalog as it was when the journal was read.
        ComponentId component{};
        std::uint32_t capacity = 0;
        std::vector<std::byte> bytes{};
    };

    enum class Fate : std::uint8_t {
        alive,
        /// While it still belonged to the root.
        despawned,
        /// It had changed hands by the time that it was despawned.
        strayed,
    };

    struct Member {
        Entity past;
        std::string name{};
        /// What it had left to live, or -1.
        std::int64_t ttl_us = -1;
        std::vector<Value> values{};
        /// Those whose despawn would have taken it along.
        std::vector<Entity> anchors{};
        /// The place of an earlier member that is one of those. The root has its own.
        std::uint32_t holder = 0;
        Fate fate = Fate::alive;
        /// If it strayed: what it was inside at its end.
        std::vector<NamedEntity> last_holders{};
    };

    /// The root is first.
    std::vector<Member> members;
    /// For each handle in the members and their values that has been revived since: its newest.
    FlatHashMap<Entity, Entity> successors;
    /// The start of the report: the moment, and the remarks on values.
    Restoration report;
    /// The last change that all this takes account of.
    Sequence read_until{};

    /// The handle that an entity of the moment has now, or last had.
    Entity latest(Entity past) const {
        const auto* found = successors.find(past);
        return found != nullptr ? *found : past;
    }

    std::size_t dead_count() const;

    std::vector<std::byte> encode() const;
    static Result<PastFamily> decode(std::span<const std::byte> bytes);
};

/// Lists it, or counts it if the list is full.
void add_remark(Restoration& report, RestoreRemark remark);

}  // namespace ecsd::commands
