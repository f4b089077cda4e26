#include "net/watch_stream.hpp"

#include <algorithm>
#include <utility>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "replication/leader/source.hpp"

namespace ecsd::net {
namespace {

constexpr std::chrono::microseconds max_watch_interval = std::chrono::hours(24);

/// Once a client's updates have taken this long, its next waits for other clients' turns.
constexpr std::chrono::milliseconds longest_updating{1};

}  // namespace

const watch::Subject* WatchStream::subject_to_be(std::uint32_t id) const {
    if (const auto asked = last_asked_.find(id); asked != last_asked_.end()) {
        const auto& subject = asked_[asked->second].subject;
        return subject ? &*subject : nullptr;
    }
    const auto found = watches_.find(id);
    return found != watches_.end() ? &found->second->subject() : nullptr;
}

void WatchStream::ask(Asked asked) {
    asked_.push_back(std::move(asked));
    last_asked_[asked_.back().delivery.id] = asked_.size() - 1;
}

std::optional<watch::Watches::Resumption> WatchStream::resumption_of(
    const wire::Watch& command) const {
    const auto* position = command.resume();
    if (position == nullptr) {
        return std::nullopt;
    }
    const WorldPosition wanted{position->epoch(), Sequence{position->sequence()}};
    const bool is_from_this_run = wanted.epoch == service_.epoch;
    if (!is_from_this_run && !service_.store.commit_log().includes(wanted)) {
        return std::nullopt;
    }
    const auto* selection = command.selection();
    const bool depends_on_rights =
        selection != nullptr && (selection->others() || selection->names());
    return watch::Watches::Resumption{
        wanted.sequence, is_from_this_run,
        depends_on_rights && service_.tokens.is_from_file(peer_.token_digest),
        service_.replica != nullptr ||
            (service_.source != nullptr && service_.source->has_had_replicas())};
}

Result<void> WatchStream::run(commands::Context& context, const wire::Watch& command) {
    const auto is_at = [&](std::size_t count, std::size_t limit) {
        return std::cmp_greater_equal(static_cast<std::ptrdiff_t>(count) + added_, limit);
    };
    if (subject_to_be(command.id()) != nullptr) {
        return failure(ErrorCode::invalid_argument,
                       "this connection already has a watch with id {}", command.id());
    }
    if (is_at(watches_.size(), max_watches_per_connection)) {
        return failure(ErrorCode::limit_exceeded, "a connection has at most {} watches",
                       max_watches_per_connection);
    }
    if (is_at(service_.watches.delivered_count(), service_.limits.watches)) {
        return failure(ErrorCode::limit_exceeded,
                       "the server already has {} watches (--max-watches)",
                       service_.limits.watches);
    }
    if (const auto& limit = service_.store.memory(); limit.is_strained()) {
        return limit.refusal(memory::Use::work);
    }
    if (std::cmp_greater(command.interval_us(), max_watch_interval.count())) {
        return failure(ErrorCode::limit_exceeded, "a watch's interval is at most a day");
    }
    auto subject = watch::Subject::read(context, command);
    ECSD_TRY(subject);
    const watch::Delivery delivery{
        peer_.connection, command.id(), std::chrono::microseconds{command.interval_us()},
        command.window(), peer_.id,     peer_.rights};
    ask({wire::Action::Watch, delivery, std::move(*subject), resumption_of(command)});
    ++added_;
    context.reply.add(1);
    return {};
}

Result<void> WatchStream::run(commands::Context& context, const wire::Unwatch& command) {
    const bool has = subject_to_be(command.id()) != nullptr;
    if (has) {
        ask({wire::Action::Unwatch, {.id = command.id()}});
        --added_;
    }
    context.reply.add(has ? 1 : 0);
    return {};
}

// The watch may have ended while the command was on its way.
Result<void> WatchStream::run(commands::Context& context, const wire::Rewatch& command) {
    const watch::Subject* const old = subject_to_be(command.id());
    if (old != nullptr) {
        context.decoded_bytes.spend(old->memory_bytes());
        auto subject = old->with_parameters_of(context);
        ECSD_TRY(subject);
        ask({wire::Action::Rewatch, {.id = command.id()}, std::move(*subject)});
    }
    context.reply.add(old != nullptr ? 1 : 0);
    return {};
}

void WatchStream::settle(const commands::Outcome& outcome) {
    if (asked_.empty()) {
        return;
    }
    auto asked = std::exchange(asked_, {});
    last_asked_.clear();
    added_ = 0;
    if (outcome.refusal) {
        return;
    }
    called_.reserve(std::min(watches_.size() + asked.size(), max_watches_per_connection));
    // They share one time limit. Past it a watch merely starts with a reset.
    commands::Patience patience(service_.store.world(), {.surroundings = &surroundings_,
                                                         .time_limit = service_.store.limits().time,
                                                         .spares_bulk_work = false});
    for (auto& [action, delivery, subject, resumption] : asked) {
        if (action == wire::Action::Unwatch) {
            stop(delivery.id);
        } else if (action == wire::Action::Rewatch) {
            service_.watches.rebind(*watches_.at(delivery.id), std::move(*subject));
        } else {
            auto& watch = watches_[delivery.id];
            watch = &service_.watches.start(std::move(*subject), delivery, resumption, patience);
            called_.push_back(watch);
        }
    }
}

void WatchStream::stop(std::uint32_t id) noexcept {
    watch::Watch* const watch = watches_.extract(id).mapped();
    std::erase(called_, watch);
    service_.watches.stop(*watch);
}

void WatchStream::take(const wire::Taken& message) noexcept {
    // The watch may have ended while the message was on its way.
    if (const auto found = watches_.find(message.id()); found != watches_.end()) {
        service_.watches.taken(*found->second, message.updates());
    }
}

Instant WatchStream::call(watch::Watch& watch, Instant now, Outbox& outbox) {
    if (called_.empty() && !outbox.is_full()) {
        return send_update(watch, now, outbox);
    }
    called_.push_back(&watch);
    return now;
}

bool WatchStream::send_updates(Outbox& outbox) {
    if (called_.empty()) {
        return true;
    }
    const auto start = service_.now();
    for (auto now = start; !called_.empty() && !outbox.is_full();) {
        if (now - start >= longest_updating) {
            return false;
        }
        watch::Watch& watch = *called_.front();
        called_.erase(called_.begin());
        now = send_update(watch, now, outbox);
    }
    return true;
}

Instant WatchStream::send_update(watch::Watch& watch, Instant now, Outbox& outbox) {
    const auto id = watch.delivery.id;
    commands::Patience patience(service_.store.world(), {.surroundings = &surroundings_,
                                                         .time_limit = service_.store.limits().time,
                                                         .what = "the watch's update"});
    auto frames =
        service_.watches.update(watch, now, service_.reply_room(), &service_.buffers, patience);
    if (frames) {
        for (auto& frame : *frames) {
            outbox.push(std::move(frame));
        }
    } else {
        stop(id);
        outbox.push(
            watch::ending_frame(id, service_.store.sequence(), frames.error(), &service_.buffers));
        if (patience.has_given_up()) {
            warn(id, "has ended: " + frames.error().message);
        }
    }
    const auto done = service_.now();
    if (done - now >= service_.store.limits().slow_time()) {
        const auto time = std::chrono::floor<std::chrono::milliseconds>(done - now);
        warn(id, fmt::format("took {} for one update", duration_text(time)));
    }
    return done;
}

void WatchStream::warn(std::uint32_t id, std::string_view what) {
    service_.log.write_about(peer_.source(), log::Level::warn,
                             fmt::format("watch {} of {} {}", id, peer_.label(), what),
                             service_.now());
}

void WatchStream::close() noexcept {
    called_.clear();
    for (const auto& [id, watch] : std::exchange(watches_, {})) {
        // It is null if memory ran out as it started.
        if (watch != nullptr) {
            service_.watches.keep(*watch, service_.now());
        }
    }
}

}  // namespace ecsd::net
