#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <set>

#include "debugger/excerpt.hpp"
#include "debugger/survey.hpp"
#include "debugger/tracker.hpp"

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
          sink_(sink),
          tracker_(sink, excerpt.world(), subject.entities, subject.only) {}

    const Tracker& tracker() const { return tracker_; }

    Result<void> walk(const Approach& approach = {});

private:
    Excerpt& excerpt_;
    events::Sink& sink_;
    Tracker tracker_;
};

/// `history --every`: emits the subject's values at each step of time.
Result<void> run_steps(Excerpt& excerpt, const Subject& subject, const Search& search,
                       events::Sink& sink);

}  // namespace ecsd::debugger
