#pragma once

#include <functional>
#include <optional>
#include <set>

#include "debugger/excerpt.hpp"
#include "debugger/searches/tracker.hpp"
#include "debugger/survey.hpp"
#include "journal/samples/sample_cursor.hpp"

namespace ecsd::debugger {

/// What a history is about, by a survey.
struct Subject {
    std::set<Entity> entities;
    std::optional<Lineage> only;
};

/// Takes a subject through an excerpt's changes and samples, and emits what they do to it.
class Trail {
public:
    /// It is told of each change or sample before that is applied, and returns false to stop.
    using Approach = std::function<Result<bool>(const journal::Record&)>;

    /// The excerpt's player must be at its start.
    Trail(Excerpt& excerpt, const Subject& subject, events::Sink& sink)
        : excerpt_(excerpt),
          subject_(subject),
          sink_(sink),
          samples_(excerpt.recording().archive(), excerpt.start()) {}

    /// Once `walk` has begun.
    const Tracker& tracker() const { return *tracker_; }

    Result<void> walk(Approach approach = {});

private:
    Result<void> pass(const journal::Record& record);
    Result<void> pass_samples_to(Sequence sequence);

    Excerpt& excerpt_;
    const Subject& subject_;
    events::Sink& sink_;
    Approach approach_;
    std::optional<Tracker> tracker_;
    /// It reads only while the subject has a sampled component.
    journal::SampleCursor samples_;
    bool is_stopped_ = false;
};

/// `history --every`: emits the subject's values at each step of time.
Result<void> run_steps(Excerpt& excerpt, const Subject& subject, const Search& search,
                       events::Sink& sink);

}  // namespace ecsd::debugger
