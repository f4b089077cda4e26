// The parts of Watches that make updates.

#include <algorithm>
#include <functional>
#include <new>
#include <numeric>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "watch/watches.hpp"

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

std::size_t capacity_of(const UpdateFrames& frames) {
    return std::transform_reduce(frames.begin(), frames.end(), std::size_t{0}, std::plus{},
                                 [](const auto& frame) { return frame->capacity(); });
}

}  // namespace

world::Budget Watches::work_budget(commands::Patience& patience) const noexcept {
    return {store_.limits().work, update_too_long, &patience, commands::Patience::work_weight};
}

Watch* Watches::call_next() noexcept {
    Watch* const watch = schedule_.next_in_round();
    if (shared_ && (watch == nullptr || watch->view_ != shared_->view)) {
        shared_.reset();
    }
    last_called_ = watch != nullptr ? watch->topic_ : nullptr;
    if (watch != nullptr) {
        schedule_.call(*watch);
    }
    return watch;
}

bool Watches::is_amid_topic() noexcept {
    const Watch* const next = schedule_.next_in_round();
    return next != nullptr && next->topic_ == last_called_;
}

Result<UpdateFrames> Watches::update(Watch& watch, Instant now, std::uint64_t room,
                                     std::pmr::memory_resource* memory,
                                     commands::Patience& patience) {
    const auto limit = store_.limits().reply_bytes;
    const bool is_reset = watch.needs_reset_;
    ++counters_.looks;
    schedule_.quieten(watch);
    watch.delivery.not_before = now + crowded_pause;
    try {
        const auto ceiling = store_.memory().enforce(memory::Use::work);
        auto frames = shared_ && shared_->fits(watch) && capacity_of(shared_->frames) <= room
                          ? follow(watch, *shared_, memory)
                          : write(watch, std::min(room, limit), memory, patience);
        const bool says_any = frames && !frames->empty();
        counters_.updates += says_any ? 1 : 0;
        watch.delivery.untaken += says_any ? 1 : 0;
        watch.delivery.not_before = says_any ? now + watch.delivery.interval : now;
        return frames;
    } catch (const commands::GivenUp& given_up) {
        // A reset would take no less time.
        if (given_up.reason() == commands::GivenUp::Reason::out_of_time) {
            return Error{ErrorCode::limit_exceeded, given_up.what()};
        }
    } catch (const world::LimitExceeded& exceeded) {
        if (room >= limit || !exceeded.is_from(update_too_large)) {
            if (is_reset) {
                return Error{ErrorCode::limit_exceeded, exceeded.what()};
            }
            // The matches alone may fit where all that has come and gone did not.
            watch.delivery.not_before = now;
        }
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it tries again later.
    }
    restart(watch);
    return UpdateFrames{};
}

Result<UpdateFrames> Watches::write(Watch& watch, std::uint64_t room,
                                    std::pmr::memory_resource* memory,
                                    commands::Patience& patience) {
    if (!watch.view_) {
        if (const auto made = make_view(watch); !made && store_.clock().is_live()) {
            return made.error();
        }
    }
    const world::World& world = store_.world();
    const View* const view = watch.view();
    // A time to live is as of its update's making, and so cannot be told again later.
    const bool can_share = watch.is_ordinary() && is_amid_topic() && last_called_ == watch.topic_ &&
                           (!view->selection.ttls || world.deadlines().empty());
    const auto since = watch.seen_;

    auto work = work_budget(patience);
    auto delta = view != nullptr ? finder_.find(world, watch.standpoint(), work) : Delta{};
    // Unless it lists components, an update says no more than an export would.
    const auto weight =
        view != nullptr && view->selection.components.empty() ? 0 : commands::Patience::byte_weight;
    UpdateWriter writer(watch.delivery.id, store_.sequence(), memory,
                        {room, update_too_large, &patience, weight});
    watch.take_out_unmatched(world, delta);
    watch.write(world, delta,
                view != nullptr && view->selection.ttls ? store_.clock().now() : world::WorldTime{},
                writer);
    auto frames = !writer.empty() || watch.owes_update_ ? writer.finish() : UpdateFrames{};
    finish_update(watch, delta, !frames.empty());
    if (can_share) {
        shared_ = {watch.view_, since, std::move(delta), watch.delivery.id, frames};
    }
    return frames;
}

UpdateFrames Watches::follow(Watch& watch, Shared& shared, std::pmr::memory_resource* memory) {
    if (shared.id != watch.delivery.id) {
        shared.frames = copy_update(shared.frames, watch.delivery.id, memory);
        shared.id = watch.delivery.id;
    }
    auto frames = shared.frames;
    watch.take_out_unmatched(store_.world(), shared.delta);
    finish_update(watch, shared.delta, !frames.empty());
    counters_.shared_updates += frames.empty() ? 0 : 1;
    return frames;
}

void Watches::finish_update(Watch& watch, const Delta& delta, bool was_told) {
    const auto share = store_.memory().share(Membership::max_remembered_by_all) / size();
    watch.advance(delta, store_.sequence(), stamp_, was_told,
                  std::min<std::size_t>(share, Membership::max_remembered_bytes));
    if (watch.view_) {
        interests_.update(watch, delta.entered);
        interests_.await(watch);
    }
}

/// Takes the world as it is for what the watcher knows, with no rows sent.
void Watches::assume_current(Watch& watch, commands::Patience& patience) {
    auto work = work_budget(patience);
    finish_update(watch, finder_.find(store_.world(), watch.standpoint(), work), true);
    watch.owes_update_ = true;
    // Only a search gives the ranking, which a first update must have.
    watch.must_search_ = !watch.view_->order.empty();
}

}  // namespace ecsd::watch
