#include "replay/player.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <utility>

#include "base/failure.hpp"
#include "journal/files/snapshot.hpp"

namespace ecsd::replay {

Result<void> Player::seek(Sequence target) {
    // Nearer than this, applying records is taken to be quicker than loading a snapshot.
    constexpr std::uint64_t near_records = 64;

    ECSD_TRY(recording_.check_reachable(target));
    const auto is_followed = [&](std::uint64_t index) {
        return index >= recording_.oldest().index;
    };
    std::optional<Error> first_damage;
    for (const Base& base : recording_.bases() | std::views::reverse) {
        if (cursor_ && sequence() == target) {
            return samples_.catch_up(store_);
        }
        if (base.sequence > target || (base.sequence < target && !is_followed(base.index))) {
            continue;
        }
        const auto* waypoint = waypoints_ ? waypoints_->before(target) : nullptr;
        const auto start = std::max(base.index, waypoint != nullptr ? waypoint->snapshot.index : 0);
        if (cursor_ && sequence() < target && is_followed(ledger_.index) &&
            start <= ledger_.index + near_records) {
            if (play_to(target)) {
                return {};
            }
        } else if (start > base.index) {
            ECSD_TRY(load(&waypoint->snapshot, {}, waypoint->next_offset));
            return play_to(target);
        }
        auto damage = damaged_.find(&base);
        if (damage == damaged_.end()) {
            auto loaded = load(base);
            if (loaded) {
                return play_to(target);
            }
            if (loaded.error().code != ErrorCode::damaged) {
                return loaded;
            }
            // Any token may be told this, and the error may quote what the snapshot holds.
            recording_.warn(base.snapshot->path +
                            " is damaged; falling back to what came before it");
            damage = damaged_.emplace(&base, loaded.error()).first;
        }
        first_damage = first_damage.value_or(damage->second);
    }
    return failure(ErrorCode::damaged, "sequence {} cannot be reached: {}", number(target),
                   first_damage ? first_damage->message + ", and nothing older leads there"
                                : "no snapshot leads there");
}

void Player::use_samples(bool is_on) {
    uses_samples_ = is_on;
    clear();
}

void Player::clear() {
    cursor_.reset();
    next_.reset();
    earlier_components_.clear();
    store_.reset();
    ledger_ = {};
}

Result<void> Player::load(const Base& base) {
    return load(base.snapshot, base.time, journal::file_header_bytes);
}

Result<void> Player::load(const journal::StoredFile* snapshot, WallTime time,
                          std::uint64_t next_offset) {
    clear();
    ledger_.time = time;
    if (snapshot != nullptr) {
        auto ledger = journal::load_snapshot(*snapshot, store_);
        ECSD_TRY(ledger);
        ledger_ = std::move(*ledger);
    }
    cursor_.emplace(recording_.archive(), ledger_.index, ledger_.sequence, next_offset);
    static const journal::Archive no_samples;
    samples_ = journal::SampleCursor::including(uses_samples_ ? recording_.archive() : no_samples,
                                                sequence());
    if (waypoints_) {
        waypoints_->start_from(sequence());
    }
    return {};
}

Result<void> Player::play_to(Sequence target) {
    // A waypoint needs the samples of its own moment.
    if (!waypoints_) {
        ECSD_TRY(samples_.hurry_to(target));
    }
    while (sequence() < target) {
        const auto record = peek();
        ECSD_TRY(record);
        if (*record == nullptr) {
            return recording_.check_reachable(target);
        }
        if ((*record)->sequence == target) {
            earlier_components_.clear();
            for (const Component* component : world().catalog().all()) {
                earlier_components_.push_back(*component);
            }
        }
        ECSD_TRY(waypoints_ ? apply_on_way_to(target) : apply());
    }
    return samples_.catch_up(store_);
}

Result<void> Player::apply_on_way_to(Sequence target) {
    Waypoints& waypoints = waypoints_.value();
    ECSD_TRY(samples_.catch_up(store_));
    waypoints.offer(store_, ledger_, cursor_.value().offset(), target);
    const auto started = std::chrono::steady_clock::now();
    ECSD_TRY(apply());
    ECSD_TRY(samples_.catch_up(store_));
    waypoints.add_replay_time(std::chrono::steady_clock::now() - started);
    return {};
}

Result<const journal::Record*> Player::peek() {
    invariant(cursor_.has_value(), "a player seeks before it reads");
    if (!next_ || next_->index == ledger_.index) {
        next_.reset();
        const auto record = recording_.next(*cursor_);
        if (!record) {
            // The cursor may have gone past a record that it refused.
            cursor_.emplace(recording_.archive(), ledger_.index, ledger_.sequence);
            return record.error();
        }
        next_ = *record;
    }
    return next_ ? &*next_ : static_cast<const journal::Record*>(nullptr);
}

Result<void> Player::apply() {
    invariant(cursor_ && next_ && next_->index > ledger_.index, "a player peeks before it applies");
    ECSD_TRY(samples_.catch_up(store_));
    return journal::apply(*next_, *cursor_, store_, ledger_);
}

}  // namespace ecsd::replay
