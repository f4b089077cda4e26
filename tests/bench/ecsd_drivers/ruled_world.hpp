#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <ecsd/client.hpp>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/workloads/ruled_kinds.hpp"
#include "support/random.hpp"

namespace bench {

enum class Rule : std::uint8_t { kept, absent };

/// An `ecsd` whose entities have one component, with random values. Worlds of the same kind and
/// size draw the same values, whether they keep the rule or not.
class RuledWorld {
public:
    RuledWorld(const Cores& cores, RuledKind kind, Rule rule, std::size_t size,
               Durability durability = Durability::none);

    EcsdWorld& server() { return server_; }

    // Each of these three is one request.
    Seconds spawn();
    /// Gives the entities new values.
    Seconds set(Indexes indexes);
    Seconds increment();

    std::vector<std::uint32_t> pick(std::size_t count);

    // These two read the component, in a request for each entity, and check it.
    Seconds find_by_value(Indexes indexes);
    Seconds get_by_handle(Indexes indexes);

    /// Reads every value, and finds a few entities by theirs.
    void check();

private:
    /// Values end to end.
    struct Values {
        std::vector<std::byte> bytes;
        std::vector<std::uint32_t> offsets{0};
    };

    Draw draw_of(std::uint32_t index) const;
    Values draw_anew(Indexes indexes);
    ecsd::Column as_column(const Values& values) const;
    /// Throws unless the rows have the entity, with its value.
    void check_has(const ecsd::RawRows& rows, std::uint32_t index) const;
    void check_value(std::span<const std::byte> value, std::uint32_t index) const;

    RuledKind kind_;
    ecsd::Component component_;
    ecsd::Selection selection_;
    EcsdWorld server_;
    ecsd::test::Random random_{1};
    /// One for every 50 entities, for a relation to point at.
    std::vector<ecsd::Entity> owners_;
    std::vector<ecsd::Entity> entities_;
    std::vector<std::uint64_t> numbers_;
};

}  // namespace bench
