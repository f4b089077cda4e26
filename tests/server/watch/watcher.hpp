#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "net/session.hpp"
#include "server/net/service_fixture.hpp"
#include "support/catch.hpp"
#include "support/model/model_components.hpp"
#include "support/watch_model/strict_mirror.hpp"

namespace ecsd::test::watching {

/// A world in memory, whose time passes only when a test says so.
struct StillHistory final : commands::WorldClock, commands::CommitLog {
    commands::WorldTime now() const override { return time; }
    bool includes(WorldPosition position) const override { return position.epoch < epoch; }

    commands::WorldTime time{};
    /// Every lower one is part of this history.
    std::uint64_t epoch = 0;
};

struct Server : ServiceFixture {
    explicit Server(const commands::Limits& limits = {});

    /// Does what the pacer and the sockets would, until nothing is left to do. It reads nothing.
    void run();

    /// Keeps the world and its history, and loses all else. There must be no connections.
    void restart();

    std::uint64_t sequence() const { return number(store.sequence()); }

    StillHistory history;
};

/// A client, and its socket. It keeps a mirror for each watch, from one connection to the next.
class Watcher {
public:
    explicit Watcher(Server& server, const char* token = nullptr);

    /// Whatever has not been read is lost.
    void disconnect();
    void connect();
    bool is_connected() const { return session_.has_value(); }

    /// The server takes what it has room for, and the rest waits.
    void send(std::span<const Frame> frames);
    void send(const Frame& frame) { send({&frame, 1}); }

    /// Reads one frame. False if none is ready.
    bool read_frame();

    /// Reads until the reply has come. Updates before it are kept for `next_update`.
    std::vector<Frame> exchange(std::span<const Frame> request);
    model::Reply request(const Request& request);
    /// The request must succeed. Gives its first command's answer.
    model::Answer run(const Request& request);
    /// The request must be refused.
    Error refusal(const Request& request);

    /// The next update that the server has made, which its mirror has then taken.
    std::optional<Update> next_update();
    /// Whether that needs no further frame to be read.
    bool has_update() const { return !updates_.empty(); }
    /// Runs the server, and takes every update that comes.
    std::vector<Update> catch_up();
    /// The same, but there must be exactly one.
    Update update();

    /// The same command, from where its mirror is.
    Watch resumed(Watch watch) const;

    /// The rows that the watch's subject has now, by a query.
    Rows query(const Watch& watch);

    net::Session& session() { return session_.value(); }

    std::map<std::uint32_t, StrictMirror> mirrors;

private:
    void feed();

    Server& server_;
    Id id_;
    const char* token_;
    std::optional<net::Session> session_;
    std::vector<std::byte> unsent_;
    std::vector<Frame> unfinished_;
    std::deque<std::vector<Frame>> replies_;
    std::deque<Update> updates_;
    /// Of each mirror's last update.
    std::map<std::uint32_t, std::uint64_t> epochs_;
};

/// A server with a few components, and a client that writes.
struct Scene : Server {
    /// An integer, a tag, a sparse integer, text, and a queue of integers.
    enum Sample : std::uint32_t { hp, foe, heat, label, orders };

    explicit Scene(const commands::Limits& limits = {});

    model::Handles spawn(std::uint32_t count, std::int32_t hit_points = 0);
    void write(const Request& request) { writer.run(request); }

    Watcher writer{*this};
};

std::vector<Component> scene_components();

inline model::Set set(model::Target target, model::Ref component, std::int32_t value) {
    return {std::move(target), {model::uniform(component, model::bytes_of(value))}};
}

inline model::Set set(Entity entity, model::Ref component, std::int32_t value) {
    return set(model::Handles{entity}, component, value);
}

inline model::Despawn despawn(Entity entity) {
    return {model::Handles{entity}};
}

}  // namespace ecsd::test::watching
