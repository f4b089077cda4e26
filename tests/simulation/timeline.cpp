#include "simulation/timeline.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <ranges>
#include <utility>

#include "simulation/workload.hpp"
#include "support/catch.hpp"
#include "support/model/model_rules.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::simulation {
namespace {

/// Among the workload's components.
constexpr std::chrono::milliseconds longest_sample_interval{20};

/// At time 0 nothing is due, and a time to live is its deadline.
struct StoppedClock final : commands::WorldClock {
    commands::WorldTime now() const override { return {}; }
};

struct NoHost final : commands::Host {
    Result<void> run(commands::Context& /*context*/, commands::HostCommand /*command*/) override {
        return Error{ErrorCode::unsupported_feature, "the host has no such command"};
    }
};

}  // namespace

Timeline::Timeline(Trace& trace) : trace_(trace) {
    moments_.push_back({{.now_us = 0, .expires_by_itself = false}});
    chronicle.note(at(0), {}, {});
}

void Timeline::show(std::uint64_t sequence) {
    REQUIRE(sequence <= newest());
    shown_ = std::max(shown_, sequence);
    if (is_relaxed_) {
        return;
    }
    promised_ = std::max(promised_, sequence);
    while (sampled_ < sequence &&
           moments_[sampled_ + 1].time + longest_sample_interval <= moments_[sequence].time) {
        ++sampled_;
    }
}

void Timeline::promise(std::uint64_t sequence) {
    promised_ = std::max(promised_, sequence);
    sampled_ = std::max(sampled_, sequence);
}

void Timeline::back_up(std::uint64_t sequence) {
    short_of_copies_.contains(sequence) ? copy(sequence) : promise(sequence);
}

void Timeline::copy(std::uint64_t sequence) {
    REQUIRE(sequence <= newest());
    promised_ = std::max(promised_, sequence);
}

model::World& Timeline::at(std::uint64_t sequence, Occasion occasion) {
    auto& world = moments_.at(sequence).world;
    world.now_us = occasion.time.count();
    if (!model::free_to_expire(world).empty()) {
        INFO("a request ran before what was due had expired");
        REQUIRE(occasion.may_be_overdue);
        trace_.count("overdue entity");
    }
    return world;
}

void Timeline::commit(const records::Origin& origin, Occasion occasion,
                      std::span<const Entity> spawned) {
    const Key key{origin.id.low, origin.number};
    INFO("client " << key.first << " commits request " << key.second << " at " << newest() + 1);
    const bool is_applied_twice = commits_.contains(key);
    REQUIRE_FALSE(is_applied_twice);
    const bool is_in_order = open_.contains(key) && !is_overtaken(key);
    REQUIRE(is_in_order);
    for (const Entity entity : spawned) {
        if (entity.generation % 2 == 0 || !issued_.insert(entity).second) {
            FAIL(to_string(entity) << " should not have been issued");
        }
    }

    const Errand& errand = *open_.at(key);
    auto& world = moments_.emplace_back(Moment{at(newest(), occasion), {}, occasion.time}).world;
    const auto* migration = errand.as<watching::Migrate>();
    auto reply = migration != nullptr && !errand.is_doomed
                     ? migrate(world, *migration)
                     : model::predict(world, errand.commands, spawned);
    if (reply.error) {
        FAIL("the model refuses it, with " << to_string(reply.error->code) << " in command "
                                           << reply.error->command.value());
    }
    REQUIRE(world.sequence == newest());
    if (errand.journals_all) {
        moments_.back().journaled = changed_sampled_cells(at(newest() - 1), world);
    }
    chronicle.note(world, errand.commands, {});
    commits_[key] = {std::move(reply), origin.connection, {spawned.begin(), spawned.end()}};
    trace_.count("commit");
    trace_.count("relation unlinked", !world.unlinked.empty());
}

void Timeline::expire(commands::WorldTime time) {
    auto& world = moments_.emplace_back(Moment{at(newest()), {}, time}).world;
    world.now_us = time.count();
    const auto alive = world.entities.size();
    const auto expired = model::expire(world);
    REQUIRE_FALSE(expired.empty());
    chronicle.note(world, {}, expired);
    trace_.count("expiry");
    trace_.count("expiry takes dependents", world.entities.size() + expired.size() < alive);
    trace_.count("expiry held back", std::ranges::any_of(world.entities, [&](const auto& entry) {
                     return entry.second.deadline != 0 && entry.second.deadline <= time.count();
                 }));
}

void Timeline::restart(WorldPosition position, bool is_relaxed, const commands::Store& store) {
    const auto recovered = number(position.sequence);
    REQUIRE(recovered >= promised_);
    REQUIRE(recovered <= newest());
    trace_.count("crash loses unacknowledged changes", std::max(recovered, shown_) < newest());
    trace_.count("crash keeps unacknowledged changes", recovered > shown_);
    trace_.count("crash loses relaxed changes", recovered < shown_);

    for (auto at = commits_.begin(); at != commits_.end();) {
        const Commit& commit = at->second;
        if (commit.reply.sequence > std::max(recovered, shown_)) {
            for (const Entity entity : commit.spawned) {
                issued_.erase(entity);
            }
        }
        at = commit.reply.sequence > recovered ? commits_.erase(at) : std::next(at);
    }
    moments_.resize(recovered + 1);
    chronicle.forget_after(recovered);
    // A disk that has no room for a sample cannot keep that promise.
    auto world = as_sampled(store, has_been_full ? 0 : sampled_);
    trace_.count("crash loses sampled values", world.entities != at(recovered).entities);
    chronicle.amend(world);
    moments_.back().world = std::move(world);
    for (auto& [epoch, end] : epoch_ends_) {
        end = std::min(end, recovered);
    }
    REQUIRE(epoch_ends_.emplace(position.epoch, UINT64_MAX).second);
    shown_ = promised_ = sampled_ = recovered;
    is_relaxed_ = is_relaxed;
    epoch_ = position.epoch;
}

void Timeline::take_over(WorldPosition position, const commands::Store& store) {
    const auto sequence = number(position.sequence);
    REQUIRE(sequence <= newest());
    Ending ending{epoch_, sequence, at(sequence).entities};
    // The other members have yet to get this one's sampled values.
    const auto sampled = sampled_;
    restart(position, false, store);
    sampled_ = sampled;
    if (ending.epoch != 0) {
        endings_.push_back(std::move(ending));
    }
}

void Timeline::exchange_entities(Ending& ending) {
    auto& world = moments_[ending.sequence].world;
    std::swap(world.entities, ending.entities);
    chronicle.amend(world);
}

Timeline::Hindsight::Hindsight(Timeline& timeline, std::uint64_t epoch)
    : timeline_(timeline),
      endings_(std::ranges::find(timeline.endings_, epoch, &Ending::epoch),
               timeline.endings_.end()) {
    for (Ending& ending : std::views::reverse(endings_)) {
        timeline_.exchange_entities(ending);
        timeline_.chronicle.horizon = ending.sequence;
    }
}

Timeline::Hindsight::~Hindsight() {
    for (Ending& ending : endings_) {
        timeline_.exchange_entities(ending);
    }
    timeline_.chronicle.horizon = UINT64_MAX;
}

bool Timeline::has_been_taken_over(std::uint64_t epoch) const {
    return std::ranges::count(endings_, epoch, &Ending::epoch) > 0;
}

bool Timeline::are_level(const commands::Store& one, const commands::Store& other) const {
    if (one.sequence() != other.sequence()) {
        return false;
    }
    const auto& world = at(number(one.sequence()));
    return std::ranges::all_of(sampled_cells(world), [&](const Cell& cell) {
        const auto value = [&](const commands::Store& store) {
            return store.world().cell(cell.first.slot, ComponentId{cell.second});
        };
        return value(one) != nullptr && value(other) != nullptr &&
               std::memcmp(value(one), value(other), value_in(world, cell)->size()) == 0;
    });
}

void Timeline::check_hash(std::uint64_t sequence, const std::string& hash) {
    auto& known = moments_.at(sequence).hash;
    trace_.count("hashes compared", !known.empty());
    REQUIRE((known.empty() ? (known = hash) : known) == hash);
}

bool Timeline::was_written(Cell cell, const model::Bytes& value, std::uint64_t oldest,
                           std::uint64_t newest) const {
    for (auto sequence = newest;; --sequence) {
        const Moment& moment = moments_.at(sequence);
        const auto* had = value_in(moment.world, cell);
        if (had == nullptr || *had == value) {
            return had != nullptr;
        }
        for (const Ending& ending : endings_) {
            if (ending.sequence == sequence &&
                ending.entities.at(cell.first).values.at(cell.second) == value) {
                return true;
            }
        }
        if (sequence <= oldest || moment.journaled.contains(cell) ||
            !is_sampled(moment.world, cell.second)) {
            return false;
        }
    }
}

model::World Timeline::as_sampled(const commands::Store& store, std::uint64_t oldest) {
    const auto sequence = number(store.sequence());
    model::World world = at(sequence);
    for (const auto& [entity, component] : sampled_cells(world)) {
        REQUIRE(store.world().entities().contains(entity));
        const auto* cell = store.world().cell(entity.slot, ComponentId{component});
        REQUIRE(cell != nullptr);
        auto& value = world.entities.at(entity).values.at(component);
        std::memcpy(value.data(), cell, value.size());
        if (!was_written({entity, component}, value, oldest, sequence)) {
            FAIL(to_string(entity) << " had no such " << world.components[component].name
                                   << " from " << oldest << " to " << sequence);
        }
    }
    return world;
}

void Timeline::check_store(commands::Store& store, Samples samples) {
    const auto sequence = number(store.sequence());
    INFO("the whole world at " << sequence);
    store.world().validate();

    const auto request = audit();
    const auto frames = model::encode(request, 1);
    const auto history = store.history();
    const StoppedClock stopped;
    NoHost host;
    store.attach({.clock = &stopped});
    const auto outcome = store.execute({.frames = frames, .client_name = "auditor"}, host);
    store.attach(history);
    at(sequence, {});
    auto world = as_sampled(store, samples == Samples::exact ? sequence : 0);
    const auto problem = model::check_reply(world, request, model::decode(outcome.reply));
    INFO(problem);
    REQUIRE(problem.empty());
    REQUIRE(model::keeps_its_rules(at(sequence)));
    check_hash(sequence, world::state_hash(store.world()));
}

bool Timeline::includes(WorldPosition position) const {
    const auto end = epoch_ends_.find(position.epoch);
    return end != epoch_ends_.end() && !lost_epochs_.contains(position.epoch) &&
           number(position.sequence) <= end->second;
}

const Timeline::Commit* Timeline::commit_of(Key key) const {
    const auto found = commits_.find(key);
    return found != commits_.end() ? &found->second : nullptr;
}

bool Timeline::is_overtaken(Key key, std::uint64_t by_sequence) const {
    const auto later = commits_.upper_bound(key);
    return later != commits_.end() && later->first.first == key.first &&
           later->second.reply.sequence <= by_sequence;
}

}  // namespace ecsd::test::simulation
