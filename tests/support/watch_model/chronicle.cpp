#include "support/watch_model/chronicle.hpp"

#include <algorithm>
#include <utility>

#include "support/catch.hpp"

namespace ecsd::test::watching {
namespace {

std::optional<model::Handles> listed_in(const model::Target& target) {
    constexpr std::uint32_t pending = 0xFFFF'FFFE;
    const auto* handles = std::get_if<model::Handles>(&target);
    if (handles == nullptr || std::ranges::count(*handles, pending, &Entity::generation) > 0) {
        return std::nullopt;
    }
    return *handles;
}

Rows read(model::World& world, const model::Command& command) {
    return by_entity(model::predict(world, {command}, {}).answers.at(0).rows);
}

}  // namespace

std::vector<Chronicle::Write> Chronicle::writes_of(const model::Request& request) {
    std::vector<Write> writes;
    const auto visit = [&]<class Action>(const Action& action) {
        const auto add = [&](std::uint32_t what) {
            if constexpr (requires { action.target; }) {
                writes.push_back({what, listed_in(action.target)});
            }
        };
        if constexpr (std::is_same_v<Action, model::Set>) {
            for (const auto& column : action.columns) {
                add(column.component.id);
            }
        } else if constexpr (std::is_same_v<Action, model::Remove>) {
            for (const auto component : action.components) {
                add(component.id);
            }
        } else if constexpr (std::is_same_v<Action, model::Update>) {
            for (const auto& statement : action.meaning) {
                const auto& field = statement.target;
                writes.push_back({field.component,
                                  field.through.empty() ? listed_in(action.target) : std::nullopt});
            }
        } else if constexpr (requires { action.column; }) {
            add(action.column.component.id);
        } else if constexpr (requires {
                                 action.component;
                                 action.target;
                             }) {
            add(action.component.id);
        } else if constexpr (std::is_same_v<Action, model::Rename>) {
            add(name);
        } else if constexpr (std::is_same_v<Action, model::SetTtl>) {
            add(ttl);
        }
    };
    for (const auto& command : request) {
        std::visit(visit, command);
    }
    return writes;
}

void Chronicle::note(const model::World& world, const model::Request& request,
                     const model::Handles& expired) {
    if (!moments_.contains(world.sequence)) {
        // At time 0 nothing is due, and a time to live is its deadline.
        moments_[world.sequence] = {{world.components, world.entities, {}, {}, world.sequence, 0},
                                    world.now_us.value(),
                                    writes_of(request),
                                    expired};
        for (const auto& [component, holder] : world.unlinked) {
            moments_[world.sequence].writes.push_back({component, model::Handles{holder}});
        }
    }
}

model::Answer Chronicle::answer(const Subject& subject, std::uint64_t sequence) {
    auto& world = moments_.at(sequence).world;
    world.names = subject.names;
    auto found = std::move(model::predict(world, {query_for(subject.watch)}, {}).answers.at(0));
    // The model gives the rows beyond the limit too.
    found.rows.resize(found.count);
    return found;
}

Rows Chronicle::matches(const Subject& subject, std::uint64_t sequence) {
    return by_entity(answer(subject, sequence).rows);
}

std::optional<model::Handles> Chronicle::ranking(const Subject& subject, std::uint64_t sequence) {
    if (subject.watch.order.text.empty()) {
        return std::nullopt;
    }
    return answer(subject, sequence).entities();
}

void Chronicle::fix_deadlines(const Update& update, Rows& rows) const {
    for (const Part& part : update.parts) {
        for (const auto& row : part.rows) {
            if (row.ttl_us >= 0) {
                rows.at(row.entity).ttl_us =
                    moments_.at(update.sequence).world.entities.at(row.entity).deadline;
            }
        }
    }
}

void Chronicle::check(const Subject& subject, std::uint64_t since, const Update& update,
                      bool is_resumed, std::int64_t now_us) {
    const Moment& moment = moments_.at(update.sequence);
    const auto next = moments_.upper_bound(update.sequence);
    const auto latest_us =
        next != moments_.end() && next->first <= horizon ? next->second.time_us : now_us;
    for (const Part& part : update.parts) {
        if (part.event == wire::WatchEvent::Despawned) {
            check_causes(part, update.sequence);
        }
        for (const auto& row : part.rows) {
            INFO(to_string(row.entity));
            if (part.event >= wire::WatchEvent::Despawned) {
                check_departure(subject, part.event, row, since, update.sequence, is_resumed);
            } else if (part.event == wire::WatchEvent::Changed) {
                check_change(part, row.entity, since, update.sequence);
            }
            if (row.ttl_us >= 0) {
                const auto made_us = moment.world.entities.at(row.entity).deadline - row.ttl_us;
                // An entity that is overdue, for want of room in the journal, shows 0.
                REQUIRE(((made_us >= moment.time_us || row.ttl_us == 0) && made_us <= latest_us));
            }
        }
    }
}

std::uint64_t Chronicle::last_alive_at(Entity entity, std::uint64_t until) const {
    while (!moments_.at(until).world.entities.contains(entity)) {
        --until;
    }
    return until;
}

bool Chronicle::was_written(Entity entity, std::uint32_t what, std::uint64_t since,
                            std::uint64_t until) const {
    for (auto sequence = since + 1; sequence <= until; ++sequence) {
        for (const auto& [written, entities] : moments_.at(sequence).writes) {
            if (written == what && (!entities || std::ranges::count(*entities, entity) > 0)) {
                return true;
            }
        }
    }
    return false;
}

void Chronicle::check_change(const Part& part, Entity entity, std::uint64_t since,
                             std::uint64_t until) const {
    const auto written = [&](std::uint32_t what) {
        return was_written(entity, what, since, until);
    };
    REQUIRE((!part.columns.empty() || part.names || part.ttls));
    REQUIRE((std::ranges::all_of(part.columns, written) && (!part.names || written(name)) &&
             (!part.ttls || written(ttl))));
}

void Chronicle::check_departure(const Subject& subject, wire::WatchEvent why, const model::Row& row,
                                std::uint64_t since, std::uint64_t until, bool is_resumed) {
    const auto last_alive = last_alive_at(row.entity, until);
    if (!subject.watch.last_values) {
        REQUIRE(row == model::Row{row.entity});
    }
    if (last_alive < until && is_resumed && why == wire::WatchEvent::Unmatched) {
        auto sequence = last_alive;
        while (sequence > since && matches(subject, sequence).contains(row.entity)) {
            --sequence;
        }
        REQUIRE(sequence > since);
        return;
    }
    auto reason = wire::WatchEvent::Unmatched;
    if (last_alive < until) {
        const bool expired =
            std::ranges::count(moments_.at(last_alive + 1).expired, row.entity) > 0;
        reason = expired ? wire::WatchEvent::Expired : wire::WatchEvent::Despawned;
    }
    REQUIRE(why == reason);
    if (subject.watch.last_values) {
        check_last_values(subject.watch, row, since, last_alive, last_alive < until);
    }
}

// A request may point an entity elsewhere before it despawns, so only an expiry's causes are known.
void Chronicle::check_causes(const Part& part, std::uint64_t until) const {
    for (std::size_t i = 0; i < part.rows.size(); ++i) {
        const Entity entity = part.rows[i].entity;
        const auto last_alive = last_alive_at(entity, until);
        const Moment& end = moments_.at(last_alive + 1);
        if (part.causes.empty()) {
            REQUIRE(end.expired.empty());
            continue;
        }
        const Entity cause = part.causes[i];
        REQUIRE((cause && cause != entity && !end.world.entities.contains(cause)));
        const auto holds_cause = [&](const auto& value) {
            return !std::ranges::search(value.second, model::bytes_of(cause)).empty();
        };
        const auto& values = moments_.at(last_alive).world.entities.at(entity).values;
        REQUIRE((end.expired.empty() || std::ranges::any_of(values, holds_cause)));
    }
}

// What the despawning request wrote is in no moment, so only the rest is compared.
void Chronicle::check_last_values(const Watch& watch, const model::Row& row, std::uint64_t since,
                                  std::uint64_t last_alive, bool is_despawned) {
    const auto end = last_alive + (is_despawned ? 1 : 0);
    const auto is_known = [&](std::uint32_t what) {
        return !was_written(row.entity, what, last_alive, end);
    };
    auto selection = watch.selection;
    for (const auto required : std::exchange(selection.components, {})) {
        REQUIRE(row.values.contains(required.id));
        selection.optional.push_back(required);
    }
    const auto wanted =
        read(moments_.at(last_alive).world, model::Get{model::Handles{row.entity}, selection})
            .at(row.entity);
    REQUIRE((!is_known(name) || row.name == wanted.name));
    const auto agree = [&](const auto& told, const auto& real) {
        return std::ranges::all_of(real, [&](const auto& entry) {
            return told.contains(entry.first) &&
                   (!is_known(entry.first) || told.at(entry.first) == entry.second);
        });
    };
    REQUIRE(agree(row.values, wanted.values));
    REQUIRE((agree(row.capacities, wanted.capacities) && agree(row.sizes, wanted.sizes)));
    for (const auto& [id, bytes] : row.values) {
        REQUIRE((wanted.values.contains(id) || was_written(row.entity, id, since, end)));
    }
}

}  // namespace ecsd::test::watching
