#include "watch/watches.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::watch {
namespace {

/// Before another try at an update that found no room among the buffers.
constexpr std::chrono::seconds crowded_pause{1};

std::string update_too_large(std::uint64_t limit) {
    return fmt::format("the watch's update would be larger than {} (--max-reply-bytes)",
                       byte_size(limit));
}

std::string update_too_long(std::uint64_t limit) {
    return fmt::format("the watch's update would visit more than {} rows (--max-work)", limit);
}

}  // namespace

Watches::Watches(commands::Store& store) : store_(store) {
    store.show_to(this);
}

Watches::~Watches() {
    store_.show_to(nullptr);
}

std::size_t Watches::memory_bytes() const noexcept {
    std::size_t bytes = interests_.known_to_any.memory_bytes();
    for (const Track& track : interests_.tracks) {
        bytes += track.versions.memory_bytes();
    }
    for (const Watch& watch : watches_) {
        bytes += watch.memory_bytes();
    }
    return bytes;
}

world::Budget Watches::work_budget(commands::Patience& patience) const noexcept {
    return {store_.limits().work, update_too_long, &patience, commands::Patience::work_weight};
}

Watch& Watches::add(Subject subject) {
    if (queue_.capacity() <= size()) {
        kept_.reserve(2 * size() + 1);
        queue_.reserve(2 * size() + 1);
    }
    Watch& watch = watches_.emplace_back(std::move(subject));
    watch.place_ = std::prev(watches_.end());
    if (watch.subject().names_entities()) {
        for (Watch& other : watches_) {
            if (other.subject().is_namesake_of(watch.subject())) {
                watch.has_namesake_ = other.has_namesake_ = true;
            }
        }
    }
    return watch;
}

Watch& Watches::start(Subject subject, Delivery delivery, std::optional<Resumption> resumption,
                      commands::Patience& patience) {
    Watch* const kept = resumption && resumption->is_from_this_run
                            ? find_kept(subject, delivery, resumption->sequence)
                            : nullptr;
    std::erase(kept_, kept);
    Watch& watch = kept != nullptr ? *kept : add(std::move(subject));
    watch.delivery = delivery;
    watch.stage_ = Watch::Stage::called;

    // A name may have meant another entity to the watcher.
    const bool uses_names = watch.subject().names_entities();
    try {
        const auto ceiling = store_.memory().enforce(memory::Use::work);
        auto work = work_budget(patience);
        if (kept != nullptr) {
            watch.rewind(store_.world(), resumption->sequence);
        } else if (resumption && resumption->sequence == store_.sequence() && !uses_names &&
                   !patience.has_given_up() && make_view(watch)) {
            watch.assume_current(store_.world(), store_.sequence(), work);
        }
        interests_.known_to_any |= watch.membership_.members();
    } catch (const world::LimitExceeded&) {
        watch.invalidate();
    } catch (const std::bad_alloc&) {
        watch.invalidate();
    }
    return watch;
}

// Any that fits will do, but another client's may be the only one that fits that client.
Watch* Watches::find_kept(const Subject& subject, const Delivery& delivery,
                          Sequence sequence) noexcept {
    const auto likeness = [&](const Watch* watch) {
        return std::pair{watch->delivery.client == delivery.client,
                         watch->delivery.id == delivery.id};
    };
    Watch* best = nullptr;
    for (Watch* watch : kept_) {
        if ((best == nullptr || likeness(watch) > likeness(best)) && !watch->has_namesake_ &&
            (watch->delivery.read_only || !delivery.read_only) &&
            watch->membership_.can_rewind(sequence) && watch->subject() == subject) {
            best = watch;
        }
    }
    return best;
}

void Watches::stop(Watch& watch) noexcept {
    drop_view(watch);
    if (watch.stage_ == Watch::Stage::queued) {
        std::erase(queue_, &watch);
    }
    if (watch.delivery.connection == 0) {
        std::erase(kept_, &watch);
    }
    watches_.erase(watch.place_);
    if (watches_.empty()) {
        interests_ = {};
        notes_.begin(store_.world());
    }
}

void Watches::keep(Watch& watch, Instant now) noexcept {
    if (std::exchange(watch.stage_, Watch::Stage::held) == Watch::Stage::queued) {
        std::erase(queue_, &watch);
    }
    watch.delivery.connection = 0;
    watch.delivery.not_before = now + keeping_time;
    kept_.push_back(&watch);
    if (kept_.size() > max_kept) {
        stop(*kept_.front());
    }
}

void Watches::upkeep(Instant now) noexcept {
    std::size_t bytes = 0;
    for (auto i = kept_.size(); i-- > 0;) {
        Watch& watch = *kept_[i];
        if (watch.needs_reset_ || watch.delivery.not_before <= now ||
            bytes + watch.memory_bytes() > store_.memory().share(max_kept_bytes)) {
            stop(watch);
        } else {
            bytes += watch.memory_bytes();
        }
    }
}

void Watches::taken(Watch& watch, std::uint32_t updates) noexcept {
    watch.delivery.untaken -= std::min(updates, watch.delivery.untaken);
    if (watch.stage_ == Watch::Stage::held) {
        notify(watch);
    }
}

void Watches::notify(Watch& watch) noexcept {
    if (watch.stage_ > Watch::Stage::held) {
        return;
    }
    watch.stage_ = watch.delivery.is_open() ? Watch::Stage::queued : Watch::Stage::held;
    if (watch.stage_ == Watch::Stage::queued) {
        earliest_ = queue_.empty() ? watch.delivery.not_before
                                   : std::min(earliest_, watch.delivery.not_before);
        queue_.push_back(&watch);
    }
}

void Watches::call_due(Instant now, const std::function<void(Watch&)>& call) {
    earliest_ = Instant::max();
    std::erase_if(queue_, [&](Watch* watch) {
        if (watch->delivery.not_before > now) {
            earliest_ = std::min(earliest_, watch->delivery.not_before);
            return false;
        }
        watch->stage_ = Watch::Stage::called;
        call(*watch);
        return true;
    });
}

Result<commands::Frames> Watches::update(Watch& watch, Instant now, std::uint64_t room,
                                         std::pmr::memory_resource* memory,
                                         commands::Patience& patience) {
    const auto limit = store_.limits().reply_bytes;
    const bool is_reset = watch.needs_reset_;
    watch.stage_ = Watch::Stage::quiet;
    watch.delivery.not_before = now + crowded_pause;
    try {
        const auto ceiling = store_.memory().enforce(memory::Use::work);
        auto frames = write(watch, std::min(room, limit), memory, patience);
        const bool says_any = frames && !frames->empty();
        watch.delivery.untaken += says_any ? 1 : 0;
        watch.delivery.not_before = says_any ? now + watch.delivery.interval : now;
        return frames;
    } catch (const commands::GivenUp& given_up) {
        // A reset would take no less time.
        if (given_up.reason() == commands::GivenUp::Reason::out_of_time) {
            return Error{ErrorCode::limit_exceeded, given_up.what()};
        }
        watch.invalidate();
    } catch (const world::LimitExceeded& exceeded) {
        watch.invalidate();
        if (room >= limit || !exceeded.is_from(update_too_large)) {
            if (is_reset) {
                return Error{ErrorCode::limit_exceeded, exceeded.what()};
            }
            // The matches alone may fit where all that has come and gone did not.
            watch.delivery.not_before = now;
        }
    } catch (const std::bad_alloc&) {
        drop_view(watch);
        watch.invalidate();
    }
    notify(watch);
    return commands::Frames{};
}

Result<commands::Frames> Watches::write(Watch& watch, std::uint64_t room,
                                        std::pmr::memory_resource* memory,
                                        commands::Patience& patience) {
    if (!watch.view_) {
        if (const auto made = make_view(watch); !made && store_.clock().is_live()) {
            return made.error();
        }
    }
    // Unless it lists components, an update says no more than an export would.
    const auto weight = watch.view_ && watch.view_->selection.components.empty()
                            ? 0
                            : commands::Patience::byte_weight;
    UpdateWriter writer(watch.delivery.id, store_.sequence(), memory,
                        {room, update_too_large, &patience, weight});
    auto work = work_budget(patience);
    const bool says_any =
        watch.write_update(store_.world(), interests_.tracks, store_.clock().now(), work, writer,
                           interests_.known_to_any);
    return says_any ? writer.finish() : commands::Frames{};
}

Result<void> Watches::make_view(Watch& watch) {
    auto view = watch.subject().view_of(store_.world());
    ECSD_TRY(view);
    watch.view_.emplace(std::move(*view));
    try {
        auto& tracks = interests_.tracks;
        for (const auto aspect : watch.view_->aspects) {
            tracks.resize(std::max(tracks.size(), static_cast<std::size_t>(aspect) + 1));
            tracks[static_cast<std::size_t>(aspect)].watches.push_back(&watch);
        }
        if (watch.subject().others) {
            interests_.in_everything.push_back(&watch);
        }
        if (watch.subject().last_values) {
            interests_.in_last_values.push_back(&watch);
        }
    } catch (...) {
        drop_view(watch);
        throw;
    }
    return {};
}

void Watches::drop_view(Watch& watch) noexcept {
    if (!watch.view_) {
        return;
    }
    auto& tracks = interests_.tracks;
    const auto release = [&](std::size_t index) {
        std::erase(tracks[index].watches, &watch);
        if (!interests_.includes(static_cast<Aspect>(index))) {
            tracks[index] = {};
        }
    };
    std::erase(interests_.in_last_values, &watch);
    if (std::erase(interests_.in_everything, &watch) > 0) {
        for (std::size_t index = 0; index < tracks.size(); ++index) {
            release(index);
        }
    }
    for (const auto aspect : watch.view_->aspects) {
        if (static_cast<std::size_t>(aspect) < tracks.size()) {
            release(static_cast<std::size_t>(aspect));
        }
    }
    watch.view_.reset();
}

void Watches::restart(Watch& watch) noexcept {
    drop_view(watch);
    watch.invalidate();
    notify(watch);
}

}  // namespace ecsd::watch
