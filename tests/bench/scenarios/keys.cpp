#include <cstddef>

#include "bench/ecsd_drivers/ruled_world.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {

void measure_keys(Session& session) {
    constexpr std::size_t requests = 2000;
    session.stop_peers();
    for (const RuledKind& kind : {integer_key(), email_key()}) {
        RuledWorld world(session.cores, kind, Rule::kept, session.entities);
        world.spawn();
        const auto each = [&](Seconds time) { return in_microseconds(time / requests); };
        const auto series = alternate(
            session.repetitions,
            {{"ecsd", [&] { return each(world.find_by_value(world.pick(requests))); }},
             {"Get by handle", [&] { return each(world.get_by_handle(world.pick(requests))); }}});
        session.add_rows("Find by " + kind.name, "us", series,
                         {{"Get by handle", at_most_times(1.2)}});
    }
    session.report.notes.emplace_back(
        "Keys: single round trips for random entities. Both sides read the key's component.");
}

}  // namespace bench
