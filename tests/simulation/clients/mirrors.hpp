#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "simulation/inbox.hpp"
#include "simulation/timeline.hpp"

namespace ecsd::test::simulation {

/// One client's watches, from one connection to the next. After each update, a mirror must equal
/// the model at that update's sequence number.
class Mirrors {
public:
    Mirrors(Trace& trace, Timeline& timeline) : trace_(trace), timeline_(timeline) {}

    /// The server has accepted the command, at this moment.
    void start(const watching::Watch& watch, std::uint64_t sequence);
    void stop(std::uint32_t id) { followed_.erase(id); }

    /// One that a `Rewatch` can be sent for, if there is any.
    const watching::Watch* pick_for_rewatch(Random& random) const;
    /// The command has been sent, and then its reply has come.
    void expect_rewatch(std::uint32_t id) { ++followed_.at(id).unanswered_rewatches; }
    void end_rewatch(const watching::Watch& watch, const model::Reply& reply);

    /// Gives the update's sequence number.
    std::uint64_t take(const Message& frames, std::uint64_t epoch, std::int64_t now_us);

    /// The `Taken` messages that are owed.
    std::vector<Frame> acknowledge();

    /// The connection is lost. Gives the commands that resume its watches.
    std::vector<watching::Watch> resume();

    std::vector<std::uint32_t> ids() const;

    /// Whether each mirror equals the model at its newest moment.
    bool are_current();

private:
    struct Followed {
        watching::Subject subject;
        watching::StrictMirror mirror;
        /// Of the last update.
        std::uint64_t epoch = 0;
        std::uint32_t untaken = 0;
        /// It has been started on this connection.
        bool is_live = false;
        bool awaits_first = true;
        int unanswered_rewatches = 0;
        /// It has had no update since it was given other parameters.
        bool is_rebound = false;
    };

    Trace& trace_;
    Timeline& timeline_;
    std::map<std::uint32_t, Followed> followed_;
};

}  // namespace ecsd::test::simulation
