#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "net/session.hpp"
#include "replication/leader/sender.hpp"
#include "replication/replica/link.hpp"
#include "server/journal/sampled_world.hpp"
#include "support/watch_model/watch_wire.hpp"
#include "wire/frame_reader.hpp"

// A leader and its replicas in one process, with real sessions between them.

namespace ecsd::test {

/// What a store needs to take connections.
struct Site {
    Site(commands::Store& store, const FakeClock& clock, ManualScheduler& its_scheduler);

    /// Lets all work on the disk finish, and makes the watches' updates.
    void work();

    ManualScheduler& scheduler;
    log::Log log{{.lines = 64, .standard_error = false}};
    BlockPool world_memory{0};
    BlockPool buffers{0};
    net::Service service;
};

/// A session, which gets a turn only when a real connection would give it one.
class Plug {
public:
    explicit Plug(Site& site)
        : session(site.service, "here:1", "here", [this] { is_woken = true; }) {}

    /// Each gives the number of bytes that moved.
    std::size_t write(std::span<const std::byte> bytes);
    std::size_t read(std::span<std::byte> space);
    /// False if none was due.
    bool take_turn();

    bool is_woken = false;
    net::Session session;
};

class Leader : public SampledWorld {
public:
    explicit Leader(FakeDisk& fake_disk, const journal::Settings& settings = {},
                    const replication::Limits& limits = {}, const FakeClock& start = {});

    /// Adds to one entity's `Place.x`, and leaves the sample for later.
    void move(std::uint32_t slot);
    /// Lets a second pass.
    void tick();
    /// Writes until `tiny_settings` have pruned all that there was.
    void prune_all();
    WorldPosition position() const { return journal().position(); }

    replication::Source source;
    Site site;
};

/// A replica, on a disk that must outlive it. Ending without `close` is a kill.
class Follower : public StoreClient {
public:
    explicit Follower(FakeDisk& disk, const journal::Settings& settings = {});

    /// The site must outlive the connection.
    void connect(Site& leader);
    void disconnect();
    /// Moves some bytes each way, and gives each end a turn if it has asked for one. No work on
    /// either disk gets further. False if nothing happened.
    bool step();
    /// Until nothing more happens at either end.
    void settle();
    void follow(Site& leader) {
        connect(leader);
        settle();
    }
    void tick();
    void close();

    bool is_linked() const { return link_ && !link_->has_ended(); }
    const net::Session& leaders_end() const { return plug_->session; }
    std::string logged() const;

    ManualScheduler scheduler;
    /// Why the directory did not open, and why the replica has stopped.
    std::optional<Error> refusal;
    std::optional<Error> stopped;
    std::unique_ptr<replication::Replica> replica;
    Site site;
    /// While it is set, the replica reads nothing.
    bool is_stalled = false;

private:
    Site* leader_ = nullptr;
    std::optional<Plug> plug_;
    std::optional<replication::Link> link_;
    bool is_woken_ = false;
};

/// A client of either kind of site.
class Visitor {
public:
    explicit Visitor(Site& site, Id id = {9, 9}, std::optional<WorldPosition> seen = {},
                     const char* token = nullptr);

    void send(const Frame& frame);
    /// A request that counts the entities.
    void count_at(WorldPosition not_before);

    /// The next frame, if the server has one.
    std::optional<Frame> receive();
    /// The error of the next frame, which must be there. Its code is `unknown` if it has none.
    Error error();
    model::Reply reply();
    watching::Update update();

    Plug plug;

private:
    Site& site_;
    FrameReader frames_{std::pmr::new_delete_resource()};
};

/// Every entity's `Place.x`, which the hash leaves out.
std::vector<std::int32_t> places_in(const commands::Store& store);

void require_same_world(const StoreClient& one, const StoreClient& other);

}  // namespace ecsd::test
