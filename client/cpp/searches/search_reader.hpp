#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include <ecsd/event.hpp>
#include <ecsd/search.hpp>

#include "cpp/connection/connection.hpp"
#include "history/event_decoder.hpp"

namespace ecsd::detail {

/// Reads one search's events from a connection of its own, only as fast as they are taken.
///
/// A feed gives out a request's events only once it has them all. So whenever its connection is
/// lost, it can ask again from a position, and nothing is missed or repeated.
class SearchReader {
public:
    static Result<std::unique_ptr<SearchReader>> open(const Connection& client, Search search);

    /// Use `open`, which also connects.
    SearchReader(Search search, std::chrono::milliseconds reconnect_timeout);
    SearchReader(const SearchReader&) = delete;
    SearchReader& operator=(const SearchReader&) = delete;
    ~SearchReader() = default;

    /// Nothing at the end, or once the deadline has passed.
    Result<std::optional<events::Event>> next(Deadline deadline);

    bool is_done() const { return ready_.empty() && end_ && *end_; }
    std::optional<WorldPosition> position() const { return ready_.empty() ? received_ : taken_; }

private:
    Result<void> connect(const Connection& model, Haste haste = {});
    Result<void> begin_outage(const Error& loss);
    /// The outage may still last at the deadline.
    Result<void> reconnect(Deadline by);
    Result<void> receive(const wire::Events& message);
    void accept(events::Event event);
    bool is_repeat(const events::Event& event);

    Search search_;
    std::shared_ptr<Connection> connection_;
    events::Decoder decoder_;
    std::deque<events::Event> ready_;
    std::optional<Result<void>> end_;
    /// Until the first part of its answer, a search can start again on another server.
    bool is_answered_ = false;

    // The rest is for a feed.
    /// The events of a request whose last has yet to come.
    std::vector<events::Event> partial_;
    /// After all that is ready, and after all that has been taken.
    std::optional<WorldPosition> received_;
    std::optional<WorldPosition> taken_;
    /// Marks do not move the position, so a feed that resumes is sent the last few again.
    std::vector<events::Event> marks_;

    std::chrono::milliseconds reconnect_timeout_;
    std::optional<Outage> outage_;
    /// Set from the loss of a connection until the feed moves again.
    std::optional<Deadline> give_up_at_;
    std::chrono::milliseconds pause_{};
};

}  // namespace ecsd::detail
