#include "simulation/clients/mirrors.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "support/catch.hpp"

namespace ecsd::test::simulation {

void Mirrors::start(const watching::Watch& watch, std::uint64_t sequence) {
    Followed& followed = followed_[watch.id];
    followed.subject.watch = watch;
    followed.subject.names = timeline_.at(sequence).names;
    followed.untaken = 0;
    followed.is_live = followed.awaits_first = true;
}

const watching::Watch* Mirrors::pick_for_rewatch(Random& random) const {
    if (followed_.empty()) {
        return nullptr;
    }
    const Followed& followed = random.pick(followed_).second;
    const watching::Watch& watch = followed.subject.watch;
    // A `Rewatch` would not look its list up again, and the model has only one set of names.
    return followed.is_live && !std::holds_alternative<model::Names>(watch.target) ? &watch
                                                                                   : nullptr;
}

void Mirrors::end_rewatch(const watching::Watch& watch, const model::Reply& reply) {
    Followed& followed = followed_.at(watch.id);
    --followed.unanswered_rewatches;
    if (!reply.error) {
        REQUIRE(reply.answers.at(0).count == 1);
        followed.subject = {watch, timeline_.at(reply.sequence).names};
        followed.is_rebound = true;
    }
}

std::uint64_t Mirrors::take(const Message& frames, std::uint64_t epoch, std::int64_t now_us) {
    const auto update = watching::decode_update(frames);
    INFO("watch " << update.id << " at " << update.sequence << ": " << update.summary());
    REQUIRE((followed_.contains(update.id) && followed_.at(update.id).is_live));
    REQUIRE_FALSE(update.error);
    timeline_.show(update.sequence);

    Followed& followed = followed_.at(update.id);
    const auto& subject = followed.subject;
    auto& mirror = followed.mirror;
    REQUIRE((update.ranking || subject.watch.order.text.empty() ||
             !(followed.awaits_first || followed.is_rebound)));
    trace_.count("watch given other parameters", std::exchange(followed.is_rebound, false) &&
                                                     !update.reset && !update.parts.empty());
    trace_.count("watch ranked anew", update.ranking && !update.reset);
    const bool is_resumed = std::exchange(followed.awaits_first, false) && mirror.sequence;
    if (is_resumed && !update.reset) {
        REQUIRE(timeline_.includes({followed.epoch, Sequence{*mirror.sequence}}));
        trace_.count(followed.epoch == epoch ? "watch resumed" : "watch resumed after a restart");
    }
    trace_.count("watch reset", mirror.sequence && update.reset);
    const auto since = mirror.sequence.value_or(0);
    mirror.apply(update);
    auto& chronicle = timeline_.chronicle;
    chronicle.check(subject, since, update, is_resumed, now_us);
    chronicle.fix_deadlines(update, mirror.rows);
    REQUIRE(mirror.rows == chronicle.matches(subject, update.sequence));
    REQUIRE(mirror.ranking == chronicle.ranking(subject, update.sequence));

    followed.epoch = epoch;
    if (subject.watch.window != 0) {
        REQUIRE(++followed.untaken <= subject.watch.window);
    }
    for (const auto& part : update.parts) {
        trace_.count(std::string("event ") + wire::EnumNameWatchEvent(part.event));
    }
    return update.sequence;
}

std::vector<Frame> Mirrors::acknowledge() {
    std::vector<Frame> frames;
    for (auto& [id, followed] : followed_) {
        if (followed.is_live && followed.untaken > 0) {
            frames.push_back(watching::encode_taken(id, std::exchange(followed.untaken, 0)));
        }
    }
    return frames;
}

std::vector<watching::Watch> Mirrors::resume() {
    std::vector<watching::Watch> watches;
    for (auto& [id, followed] : followed_) {
        // The server cannot know which parameters its rows are for.
        if (followed.unanswered_rewatches > 0 || followed.is_rebound) {
            followed = {followed.subject};
        }
        followed.is_live = false;
        watches.push_back(followed.subject.watch);
        watches.back().resume.reset();
        if (const auto sequence = followed.mirror.sequence) {
            watches.back().resume = {followed.epoch, Sequence{*sequence}};
        }
    }
    return watches;
}

std::vector<std::uint32_t> Mirrors::ids() const {
    std::vector<std::uint32_t> ids;
    ids.reserve(followed_.size());
    for (const auto& [id, followed] : followed_) {
        ids.push_back(id);
    }
    return ids;
}

bool Mirrors::are_current() {
    return std::ranges::all_of(followed_, [&](const auto& entry) {
        const Followed& followed = entry.second;
        auto& chronicle = timeline_.chronicle;
        return !followed.awaits_first && !followed.is_rebound &&
               followed.mirror.rows == chronicle.matches(followed.subject, timeline_.newest()) &&
               followed.mirror.ranking == chronicle.ranking(followed.subject, timeline_.newest());
    });
}

}  // namespace ecsd::test::simulation
