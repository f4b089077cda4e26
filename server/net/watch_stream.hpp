#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "commands/context.hpp"
#include "net/outbox.hpp"
#include "net/peer.hpp"
#include "net/service.hpp"

namespace ecsd::net {

/// One client's watches.
class WatchStream {
public:
    WatchStream(Service& service, const Peer& peer, commands::Surroundings& surroundings)
        : service_(service), peer_(peer), surroundings_(surroundings) {}
    WatchStream(const WatchStream&) = delete;
    WatchStream& operator=(const WatchStream&) = delete;
    ~WatchStream() { close(); }

    Result<void> run(commands::Context& context, const wire::Watch& command);
    Result<void> run(commands::Context& context, const wire::Unwatch& command);
    Result<void> run(commands::Context& context, const wire::Rewatch& command);

    /// Carries out what those commands asked for, unless their request was refused.
    void settle(const commands::Outcome& outcome);

    void take(const wire::Taken& message) noexcept;

    /// One of its watches has an update due. It is made now, unless it must wait for room or for
    /// others. Returns the time at which that was done.
    Instant call(watch::Watch& watch, Instant now, Outbox& outbox);

    /// Makes the updates that are due, while the outbox has room. The rest go on merging. False
    /// if it stopped to let other clients go first, and needs another turn.
    [[nodiscard]] bool send_updates(Outbox& outbox);

    /// Leaves its watches for the client to resume.
    void close() noexcept;

private:
    struct Asked {
        /// Watch, Rewatch or Unwatch. The last has no subject.
        wire::Action action;
        watch::Delivery delivery;
        std::optional<watch::Subject> subject;
        std::optional<watch::Watches::Resumption> resumption;
    };

    /// Null if no watch will have this id once the request has succeeded.
    const watch::Subject* subject_to_be(std::uint32_t id) const;
    void ask(Asked asked);
    std::optional<watch::Watches::Resumption> resumption_of(const wire::Watch& command) const;
    Instant send_update(watch::Watch& watch, Instant now, Outbox& outbox);
    void warn(std::uint32_t id, std::string_view what);
    void stop(std::uint32_t id) noexcept;

    Service& service_;
    const Peer& peer_;
    commands::Surroundings& surroundings_;
    std::map<std::uint32_t, watch::Watch*> watches_;
    /// Longest waiting first. It has room for every watch.
    std::vector<watch::Watch*> called_;

    // Of the request that is running.
    std::vector<Asked> asked_;
    /// By id: the place of the last of those.
    std::map<std::uint32_t, std::size_t> last_asked_;
    /// Those that it starts, less those that it ends.
    std::ptrdiff_t added_ = 0;
};

}  // namespace ecsd::net
