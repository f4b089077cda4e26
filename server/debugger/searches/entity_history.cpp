#include "debugger/searches/entity_history.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <utility>
#include <vector>

#include "base/failure.hpp"

namespace ecsd::debugger {
namespace {

/// Passes on the events of the first few sequence numbers that have any.
class FirstMoments final : public events::Sink {
public:
    FirstMoments(events::Sink& sink, std::uint64_t count) : sink_(sink), left_(count) {}

    void take(events::Event event) override {
        left_ -= std::exchange(latest_, event.heading->sequence) != event.heading->sequence ? 1 : 0;
        sink_.take(std::move(event));
    }

    void flush() override { sink_.flush(); }
    bool is_open() const override { return sink_.is_open(); }

    bool wants(Sequence sequence) const { return left_ > 0 || sequence == latest_; }

private:
    events::Sink& sink_;
    std::uint64_t left_;
    std::optional<Sequence> latest_;
};

/// The events of each sequence number that has any.
using Moments = std::deque<std::vector<events::Event>>;

/// Keeps the events of the last few sequence numbers that have any.
class LastMoments final : public events::Sink {
public:
    explicit LastMoments(std::size_t count) : count_(count) {}

    void take(events::Event event) override {
        if (moments.empty() || moments.back()[0].heading->sequence != event.heading->sequence) {
            moments.emplace_back();
        }
        moments.back().push_back(std::move(event));
        if (moments.size() > count_) {
            moments.pop_front();
        }
    }

    Moments moments;

private:
    std::size_t count_;
};

/// Goes back from the end by one snapshot, then two more, then four, until it has enough. So it
/// reads at most about twice as much as lies between its answer and the end.
Result<void> run_tail(Excerpt& excerpt, const Subject& subject, std::size_t count,
                      events::Sink& sink) {
    std::vector<Sequence> starts{excerpt.start()};
    for (const replay::Base& base : excerpt.recording().bases()) {
        if (starts.back() < base.sequence && base.sequence < excerpt.end()) {
            starts.push_back(base.sequence);
        }
    }
    Moments found;
    Sequence end = excerpt.end();
    for (std::size_t left = starts.size(), stride = 1; left > 0 && found.size() < count;
         stride *= 2) {
        left -= std::min(left, stride);
        ECSD_TRY(excerpt.move_to(starts[left], end));
        LastMoments part(count - found.size());
        ECSD_TRY(Trail(excerpt, subject, part).walk());
        std::ranges::move(part.moments.rbegin(), part.moments.rend(), std::front_inserter(found));
        end = starts[left];
    }
    for (auto& moment : found) {
        for (auto& event : moment) {
            sink.take(std::move(event));
        }
    }
    return {};
}

}  // namespace

Result<void> Trail::walk(Approach approach) {
    approach_ = std::move(approach);
    if (Tracker(sink_, excerpt_, subject_.entities, subject_.only).needs_samples()) {
        ECSD_TRY(excerpt_.load_samples());
    }
    tracker_.emplace(sink_, excerpt_, subject_.entities, subject_.only);
    const auto visit = [&](const journal::Record& record) -> Result<bool> {
        if (record.kind == journal::RecordKind::change) {
            ECSD_TRY(pass_samples_to(Sequence{number(record.sequence) - 1}));
            ECSD_TRY(pass(record));
        }
        return !is_stopped_;
    };
    ECSD_TRY(excerpt_.read(visit, &tracker_->interest()));
    return pass_samples_to(excerpt_.end());
}

Result<void> Trail::pass(const journal::Record& record) {
    const auto goes_on = approach_ && !is_stopped_ ? approach_(record) : !is_stopped_;
    ECSD_TRY(goes_on);
    if (*goes_on) {
        ECSD_TRY(tracker_->apply(record));
    }
    is_stopped_ = !*goes_on || !sink_.is_open();
    return {};
}

Result<void> Trail::pass_samples_to(Sequence sequence) {
    if (!tracker_->needs_samples()) {
        samples_.skip_to(sequence);
        return {};
    }
    while (!is_stopped_) {
        const auto sample = samples_.peek();
        ECSD_TRY(sample);
        const bool are_missing = samples_.is_missing(sequence);
        excerpt_.sample_notes().check(are_missing, samples_.damage());
        if (*sample == nullptr || (*sample)->sequence > sequence) {
            break;
        }
        ECSD_TRY(pass(**sample));
        samples_.pop();
    }
    return {};
}

Result<void> run_history(const Inquiry& inquiry, events::Sink& sink) {
    const Search& search = inquiry.search;
    const auto opened = Excerpt::open(inquiry);
    ECSD_TRY(opened);
    Excerpt& excerpt = **opened;
    const Survey survey(excerpt, search.entity);
    auto only = survey.lineage(search.component, Survey::Fields::allowed);
    ECSD_TRY(only);
    warn_if_cut(excerpt, search.entity);
    auto entities = survey.entities(*search.entity);
    ECSD_TRY(entities);
    const Subject subject{std::move(*entities), std::move(*only)};

    if (search.every.count() != 0) {
        return run_steps(excerpt, subject, search, sink);
    }
    if (search.tail != 0) {
        return run_tail(excerpt, subject, search.tail, sink);
    }
    FirstMoments first(sink, search.limit != 0 ? search.limit : UINT64_MAX);
    return Trail(excerpt, subject, first).walk([&](const journal::Record& record) -> Result<bool> {
        return first.wants(record.sequence);
    });
}

}  // namespace ecsd::debugger
