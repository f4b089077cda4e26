// The parts of Watches that start, keep and end them.

#include "watch/watches.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <utility>

#include "base/failure.hpp"
#include "watch/changes/versions.hpp"

namespace ecsd::watch {

Watches::Watches(commands::Store& store) : store_(store), stamp_(stamp_of(store.sequence())) {
    store.show_to(this);
}

Watches::~Watches() {
    store_.show_to(nullptr);
}

std::size_t Watches::memory_bytes() const noexcept {
    std::size_t bytes = interests_.memory_bytes();
    schedule_.for_each([&](const Watch& watch) { bytes += watch.memory_bytes(); });
    return bytes;
}

Watch& Watches::add(Subject subject) {
    Watch& watch = schedule_.add();
    try {
        watch.topic_ = &topics_.join(std::move(subject), watch);
    } catch (...) {
        schedule_.erase(watch);
        throw;
    }
    return watch;
}

// Another client's watch is copied and left where it is, since that client may still come for it.
Watch& Watches::start(Subject subject, const Delivery& delivery,
                      std::optional<Resumption> resumption, commands::Patience& patience) {
    // A crash takes sampled values back, and leaves the sequence number as it was.
    const auto has_same_samples = [&](const Watch& viewing) {
        return (resumption->is_from_this_run && !resumption->may_have_other_samples) ||
               !viewing.view_->depends_on_samples(store_.world().catalog());
    };
    Watch* kept = resumption && resumption->is_from_this_run
                      ? find_kept(subject, delivery, resumption->sequence)
                      : nullptr;
    kept = kept != nullptr && has_same_samples(*kept) ? kept : nullptr;
    const bool is_own = kept != nullptr && Keeping::is_same_client(kept->delivery, delivery);
    if (is_own) {
        keeping_.remove(kept->delivery);
    }
    Watch& watch = is_own ? *kept : add(std::move(subject));
    watch.delivery = delivery;
    schedule_.call(watch);

    // A name may have meant another entity to the watcher.
    const bool is_current = resumption && !resumption->may_have_seen_otherwise &&
                            resumption->sequence == store_.sequence() &&
                            !watch.subject().names_entities() && !patience.has_given_up();
    try {
        const auto ceiling = store_.memory().enforce(memory::Use::work);
        if (kept != nullptr && (is_own || make_view(watch))) {
            watch.rewind(*kept, store_.world(), resumption->sequence);
            interests_.update(watch, std::nullopt);
            departure_bound_ += watch.membership_.departure_bytes();
        } else if (is_current && make_view(watch) && has_same_samples(watch)) {
            assume_current(watch, patience);
        }
    } catch (const world::LimitExceeded&) {
        restart(watch);
    } catch (const std::bad_alloc&) {
        restart(watch);
    }
    return watch;
}

Watch* Watches::find_kept(const Subject& subject, const Delivery& delivery,
                          Sequence sequence) noexcept {
    const Topic* topic = topics_.find(subject);
    if (topic == nullptr || topic->has_namesake) {
        return nullptr;
    }
    const auto likeness = [&](const Watch* watch) {
        return std::pair{Keeping::is_same_client(watch->delivery, delivery),
                         watch->delivery.id == delivery.id};
    };
    Watch* best = nullptr;
    for (Watch* watch : topic->watches) {
        if (watch->stage_ == Watch::Stage::kept && watch->view_ &&
            (best == nullptr || likeness(watch) > likeness(best)) &&
            watch->delivery.rights == delivery.rights && watch->membership_.can_rewind(sequence)) {
            best = watch;
        }
    }
    return best;
}

// The old view is tracked until the new one is, or the changes since its last update would be lost.
void Watches::rebind(Watch& watch, Subject subject) {
    if (subject != watch.subject()) {
        topics_.leave(*std::exchange(watch.topic_, &topics_.join(std::move(subject), watch)),
                      watch);
    }
    watch.rebind();
    interests_.remove(watch);
    const auto old = std::exchange(watch.view_, nullptr);
    try {
        if (old && make_view(watch)) {
            interests_.update(watch, std::nullopt);
        } else {
            restart(watch);
        }
    } catch (const std::bad_alloc&) {
        restart(watch);
    }
    if (old) {
        interests_.untrack(*old);
    }
    schedule_.notify(watch);
}

void Watches::stop(Watch& watch) noexcept {
    drop_view(watch);
    if (watch.stage_ == Watch::Stage::kept) {
        keeping_.remove(watch.delivery);
    }
    topics_.leave(*watch.topic_, watch);
    schedule_.erase(watch);
    if (size() == 0) {
        shared_.reset();
        interests_ = {};
        finder_.release_memory();
        notes_.begin(store_.world());
    }
}

void Watches::keep(Watch& watch, Instant now) noexcept {
    watch.delivery.connection = 0;
    watch.delivery.not_before = now + Keeping::time;
    if (keeping_.is_at_own_limit(watch.delivery)) {
        const auto oldest = std::ranges::find_if(schedule_.kept(), [&](const Watch& other) {
            return Keeping::is_same_client(other.delivery, watch.delivery);
        });
        if (oldest != schedule_.kept().end()) {
            stop(*oldest);
        }
    }
    try {
        if (keeping_.has_room_for(watch.delivery) && !keeping_.is_at_own_limit(watch.delivery)) {
            keeping_.add(watch.delivery);
            schedule_.keep(watch);
            return;
        }
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is not kept.
    }
    stop(watch);
}

void Watches::stop_kept_except_for(const std::set<access::SharedRights>& in_use) noexcept {
    for (auto next = schedule_.kept().begin(); next != schedule_.kept().end();) {
        if (Watch& watch = *next++; !in_use.contains(watch.delivery.rights)) {
            stop(watch);
        }
    }
}

void Watches::upkeep(Instant now) noexcept {
    std::array<std::size_t, 2> bytes{};
    for (auto next = schedule_.kept().begin(); next != schedule_.kept().end();) {
        Watch& watch = *next++;
        auto& used = bytes.at(Keeping::room_of(watch.delivery));
        if (watch.needs_reset_ || watch.delivery.not_before <= now ||
            used + watch.memory_bytes() > store_.memory().share(Keeping::max_bytes)) {
            stop(watch);
        } else {
            used += watch.memory_bytes();
        }
    }
}

void Watches::taken(Watch& watch, std::uint32_t updates) noexcept {
    watch.delivery.untaken -= std::min(updates, watch.delivery.untaken);
    if (watch.stage_ == Watch::Stage::held) {
        schedule_.notify(watch);
    }
}

Result<void> Watches::make_view(Watch& watch) {
    auto view = watch.topic_->view.lock();
    if (!view) {
        auto made =
            View::of(watch.subject(), store_.world(), store_.sight_of(watch.subject().rights));
        ECSD_TRY(made);
        watch.topic_->view = view = std::make_shared<const View>(std::move(*made));
    }
    interests_.track(*view);
    watch.view_ = std::move(view);
    return {};
}

void Watches::drop_view(Watch& watch) noexcept {
    if (watch.view_) {
        interests_.remove(watch);
        interests_.untrack(*std::exchange(watch.view_, nullptr));
    }
}

void Watches::restart(Watch& watch) noexcept {
    drop_view(watch);
    watch.invalidate();
    schedule_.notify(watch);
}

}  // namespace ecsd::watch
