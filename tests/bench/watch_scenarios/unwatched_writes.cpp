#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/audience.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/workloads/components.hpp"
#include "bench/workloads/ruled_kinds.hpp"
#include "support/random.hpp"

namespace bench {
namespace {

/// A ground whose entities have their indexes as keys, and a writer that keeps clear of the regions
/// of the first of them.
class QuietWriter {
public:
    QuietWriter(const Cores& cores, std::size_t entities) : world_(cores, Ground(entities)) {
        const auto key = integer_key();
        const auto indexes = consecutive(0, entities);
        const std::vector<std::int64_t> ids(indexes.begin(), indexes.end());
        world_.server.client().define({key.component(key.rule)}).value();
        world_.server.client().set(world_.server.entities(), column_of("Account", ids)).value();

        std::vector<bool> is_near(entities);
        for (std::size_t centre = 0; centre < one_in_a_hundred(entities); ++centre) {
            for (const auto& row : world_.ground.within(world_.ground[centre], region_radius + 2)) {
                is_near[row.index] = true;
            }
        }
        for (const auto index : indexes) {
            if (!is_near[index]) {
                unwatched_.push_back(index);
            }
        }
        if (unwatched_.empty()) {
            throw std::runtime_error("the regions cover the whole ground; use more --entities");
        }
    }

    GroundWorld& world() { return world_; }

    /// In thousands of entities a second.
    double write(std::size_t requests, std::size_t per_request) {
        Seconds time{};
        for (std::size_t request = 0; request < requests; ++request) {
            time +=
                nudge(elements_at(unwatched_, pick_below(unwatched_.size(), per_request, random_)));
        }
        return thousands_a_second(requests * per_request, time);
    }

    /// Moves each between the middles of the halves of its metre along x, and so never far.
    Seconds nudge(Indexes indexes) {
        for (const auto index : indexes) {
            Body body = world_.ground.bodies()[index];
            const float metre = std::floor(body.position.x);
            body.position.x = metre + (body.position.x - metre < 0.5F ? 0.75F : 0.25F);
            world_.ground.put(index, body);
        }
        const auto targets = elements_at(world_.server.entities(), indexes);
        const auto positions = elements_at(world_.ground.bodies().positions, indexes);
        return time_of([&] { world_.server.client().set(targets, positions).value(); });
    }

private:
    GroundWorld world_;
    ecsd::test::Random random_{1};
    std::vector<std::uint32_t> unwatched_;
};

/// `add` starts a watch that concerns the entity with this index.
void measure_beside_watches(Session& session, const std::string& what,
                            const std::function<void(Audience&, GroundWorld&, std::size_t)>& add) {
    QuietWriter watched(session.cores, session.entities);
    QuietWriter alone(session.cores, session.entities);
    const auto count = one_in_a_hundred(session.entities);
    Audience audience(watched.world(), count, 10);
    while (audience.size() < count) {
        add(audience, watched.world(), audience.size());
    }
    const auto sample = [&](std::size_t requests, std::size_t per_request) {
        return alternate(session.repetitions,
                         {{"ecsd", [&] { return watched.write(requests, per_request); }},
                          {"No watch", [&] { return alone.write(requests, per_request); }}});
    };
    session.add_rows(fmt::format("Set one, beside {} {}", count, what), "K entities/s",
                     sample(2000, 1), {{"No watch", times(0.9)}});
    session.add_rows(fmt::format("Set 1,000, beside {} {}", count, what), "K entities/s",
                     sample(100, 1000), {});
    check_answer(audience.is_quiet(), "ecsd");

    // The watches were alive all along.
    watched.nudge(consecutive(0, count));
    audience.await_all();
    for (std::uint32_t index = 0; index < count; ++index) {
        check_answer(std::ranges::binary_search(audience.checked_members(index), index), "ecsd");
    }
    watched.world().server.check(watched.world().ground.bodies());
}

}  // namespace

void measure_unwatched_writes(Session& session) {
    session.stop_peers();
    measure_beside_watches(session, "watches of an entity",
                           [](Audience& audience, GroundWorld& world, std::size_t index) {
                               audience.add(world.server.entities()[index]);
                           });
    measure_beside_watches(
        session, "watches of a key", [](Audience& audience, GroundWorld&, std::size_t index) {
            audience.add(ecsd::Filter{.where = "Account.id == $id", .params = {{"id", index}}});
        });
    measure_beside_watches(session, "regions",
                           [](Audience& audience, GroundWorld& world, std::size_t index) {
                               audience.add(world.region_of(index));
                           });
    session.report.notes.emplace_back(
        "Set beside watches: every watch selects Position, and the writes set the Position of "
        "random entities that are in no watch. One request is in flight.");
}

}  // namespace bench
