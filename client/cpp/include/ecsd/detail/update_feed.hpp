#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include <ecsd/options.hpp>
#include <ecsd/result.hpp>
#include <ecsd/watch.hpp>

namespace ecsd::detail {

/// One typed watch on a connection of its own, which it replaces whenever that is lost.
class UpdateFeed {
public:
    static Result<UpdateFeed> open(Options options, const Filter& filter,
                                   const Selection& selection, const WatchOptions& watch);

    UpdateFeed(UpdateFeed&& other) noexcept;
    UpdateFeed& operator=(UpdateFeed&& other) noexcept;
    ~UpdateFeed();

    /// Waits until `take` has an update, or the time is up. An error is final.
    Result<void> wait(std::chrono::milliseconds timeout);
    std::optional<RawWatchUpdate> take();

    /// See `Mirror::set_params`.
    Result<void> set_params(Parameters params);

    /// Ends the feed, because an update does not fit those before it.
    Error reject();

    const std::optional<Error>& outage() const;

private:
    struct State;

    explicit UpdateFeed(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace ecsd::detail
