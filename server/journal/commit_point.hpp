#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include <ecsd/result.hpp>

#include "journal/segments/packing.hpp"

namespace ecsd::journal {

/// How much of a journal can never be cut. Until it is shared with a cluster, that is all of it.
class CommitPoint {
public:
    using Then = std::function<void(const Result<void>&)>;

    Place place() const noexcept { return place_; }

    bool is_awaited() const noexcept { return !waiters_.empty(); }

    /// Nothing is committed until `advance` says so.
    void share() noexcept { place_ = {}; }

    void advance(Place place) {
        place_ = {std::max(place.index, place_.index), std::max(place.sequence, place_.sequence)};
        while (!waiters_.empty() && waiters_.begin()->first <= place_.index) {
            waiters_.extract(waiters_.begin()).mapped()({});
        }
    }

    /// Calls `then` once that record is committed: with an error, if the journal ends first.
    void when_reached(std::uint64_t index, Then then) {
        if (index <= place_.index) {
            then({});
        } else if (has_ended_) {
            then(Error{ErrorCode::shutting_down, "its moment was not committed"});
        } else {
            waiters_.emplace(index, std::move(then));
        }
    }

    void end() {
        has_ended_ = true;
        for (auto& [index, then] : std::exchange(waiters_, {})) {
            when_reached(index, std::move(then));
        }
    }

private:
    Place place_{UINT64_MAX, Sequence{UINT64_MAX}};
    std::multimap<std::uint64_t, Then> waiters_;
    bool has_ended_ = false;
};

}  // namespace ecsd::journal
