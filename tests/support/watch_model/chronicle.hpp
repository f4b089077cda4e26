#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "support/model/model_world.hpp"
#include "support/watch_model/strict_mirror.hpp"

namespace ecsd::test::watching {

/// A watch, with the entities that its names stood for when it started.
struct Subject {
    Watch watch;
    model::EntitiesByName names;
};

/// Every moment that a model's world has been through, and so what any update should say.
class Chronicle {
public:
    /// The world has just been changed by `request`, or by the expiry of `expired`.
    void note(const model::World& world, const model::Request& request,
              const model::Handles& expired);

    /// A crash has taken back all later moments.
    void forget_after(std::uint64_t sequence) {
        moments_.erase(moments_.upper_bound(sequence), moments_.end());
    }

    /// A crash has taken sampled values of this world's moment back.
    void amend(const model::World& world) {
        moments_.at(world.sequence).world.entities = world.entities;
    }

    /// Checks an update, which took a mirror from `since` to where it is now. After a resume, an
    /// entity may leave as it did in an update that was lost.
    void check(const Subject& subject, std::uint64_t since, const Update& update, bool is_resumed,
               std::int64_t now_us);

    /// The subject's rows at a moment. They have deadlines in place of times to live.
    Rows matches(const Subject& subject, std::uint64_t sequence);

    /// Its entities in its order. Nothing if it has none.
    std::optional<model::Handles> ranking(const Subject& subject, std::uint64_t sequence);

    /// Gives the rows that an update has just timed their deadlines, as `matches` does.
    void fix_deadlines(const Update& update, Rows& rows) const;

    /// The server whose updates are checked never had the moments after this one.
    std::uint64_t horizon = UINT64_MAX;

private:
    // Beside the ids of components.
    static constexpr std::uint32_t name = UINT32_MAX;
    static constexpr std::uint32_t ttl = UINT32_MAX - 1;

    struct Write {
        std::uint32_t what;
        /// Nothing where the request does not list them.
        std::optional<model::Handles> entities;
    };

    struct Moment {
        model::World world;
        std::int64_t time_us = 0;
        std::vector<Write> writes;
        model::Handles expired;
    };

    static std::vector<Write> writes_of(const model::Request& request);

    model::Answer answer(const Subject& subject, std::uint64_t sequence);
    std::uint64_t last_alive_at(Entity entity, std::uint64_t until) const;
    bool was_written(Entity entity, std::uint32_t what, std::uint64_t since,
                     std::uint64_t until) const;
    void check_change(const Part& part, Entity entity, std::uint64_t since,
                      std::uint64_t until) const;
    void check_departure(const Subject& subject, wire::WatchEvent why, const model::Row& row,
                         std::uint64_t since, std::uint64_t until, bool is_resumed);
    void check_causes(const Part& part, std::uint64_t until) const;
    void check_last_values(const Watch& watch, const model::Row& row, std::uint64_t since,
                           std::uint64_t last_alive, bool is_despawned);

    std::map<std::uint64_t, Moment> moments_;
};

}  // namespace ecsd::test::watching
