// The part of Store that despawns entities whose time has run out.

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include "commands/rules/cascade.hpp"
#include "commands/store.hpp"
#include "records/recorded_transaction.hpp"

namespace ecsd::commands {
namespace {

/// After the journal has had no room, or memory has run out.
constexpr std::chrono::seconds expiry_retry_pause{1};

/// Up to `most` of those whose deadlines came earliest, in the order of their slots.
std::vector<Entity> due_entities(const world::World& world, WorldTime now, std::size_t most) {
    auto due = world.deadlines().due(now, most);
    std::ranges::sort(due);
    std::vector<Entity> entities;
    entities.reserve(due.size());
    for (const auto slot : due) {
        entities.push_back(world.entities().handle_at(slot));
    }
    return entities;
}

}  // namespace

std::optional<WorldTime> Store::next_expiry() const {
    const auto earliest = world().deadlines().earliest();
    if (!earliest || !clock().is_live() || commit_log().refusal() != nullptr) {
        return std::nullopt;
    }
    return std::max(*earliest, no_expiry_before_);
}

bool Store::expire() {
    return expire(clock().now());
}

bool Store::is_expiry_behind() const noexcept {
    return world().deadlines().earliest().value_or(WorldTime::max()) <= behind_until_;
}

// If each request took a batch of a backlog, many clients would wait as long as for all of it. They
// take only as many as they have added, so that they cannot outrun expiry.
void Store::expire_before_request(WorldTime now) {
    if (!is_expiry_behind()) {
        expire(now);
    }
    while (owed_expiries_ >= limits_.expired_at_once && expire(now)) {
        owed_expiries_ -= std::min<std::size_t>(owed_expiries_, limits_.expired_at_once);
    }
}

bool Store::expire(WorldTime now) {
    if (const auto next = next_expiry(); !next || *next > now) {
        return false;
    }
    bool is_done = false;
    bool is_full_batch = false;
    try {
        auto due = due_entities(world(), now, limits_.expired_at_once);
        is_full_batch = due.size() == limits_.expired_at_once;
        const auto verdict = state_->held_expiries.judge(std::move(due), now);
        if (!verdict.warning.empty()) {
            warn_(verdict.warning);
        }
        is_done = verdict.going.empty() || despawn_expired(verdict.going, now);
    } catch (const std::bad_alloc&) {
        is_done = false;
    }
    record_.clear();
    if (is_done) {
        // Those that a cascade has made due again, to be judged once more, are no backlog.
        const bool has_due = world().deadlines().earliest().value_or(WorldTime::max()) <= now;
        behind_until_ = is_full_batch && has_due ? now : WorldTime{};
        owed_expiries_ = is_expiry_behind() ? owed_expiries_ : 0;
    }
    no_expiry_before_ = is_done ? WorldTime{} : now + expiry_retry_pause;
    return is_done;
}

bool Store::despawn_expired(std::span<const Entity> entities, WorldTime now) {
    history_.log->begin_change(true);
    const records::Origin origin{.client = server_name, .note = "expired"};
    const bool keeps_records = history_.log->keeps_records();
    if (keeps_records) {
        origin.write(record_);
    }
    world::Transaction transaction(world_to_change(), world::widest_limits, audience_->begin());
    records::RecordedTransaction recorded(transaction, keeps_records ? &record_ : nullptr);
    auto work = world::Budget::unlimited();
    Cascade(world(), entities, work).carry_out(recorded, world::DespawnCause::expiry);
    transaction.refresh_indexes();
    recorded.finish();
    history_.log->place({});
    if (!history_.log->append(next_after(sequence()), now, record_.bytes())) {
        return false;
    }
    history_.log->charge(origin.client, recorded.shares());
    commit(transaction, origin, {});
    return true;
}

}  // namespace ecsd::commands
