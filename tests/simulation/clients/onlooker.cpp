#include "simulation/clients/onlooker.hpp"

#include <map>
#include <set>

#include "simulation/tokens.hpp"
#include "support/catch.hpp"
#include "support/watch_model/leaks.hpp"
#include "support/watch_model/watch_wire.hpp"

namespace ecsd::test::simulation {
namespace {

/// The ids of each entity's components that pass. The other clients check values.
template <class Rows, class Passes>
std::map<Entity, std::set<std::uint32_t>> outline_of(const Rows& rows, Passes passes) {
    std::map<Entity, std::set<std::uint32_t>> outline;
    for (const auto& [entity, row] : rows) {
        auto& ids = outline[entity];
        for (const auto& [id, bytes] : row.values) {
            if (passes(id)) {
                ids.insert(id);
            }
        }
    }
    return outline;
}

}  // namespace

void Onlooker::act(Server& server) {
    if (!socket_) {
        socket_ = server.accept();
        if (socket_) {
            inbox_ = std::make_unique<Inbox>();
            mirror_ = {};
            const auto token = secret_of(onlooker_rights().token);
            const watching::Watch watch{.selection = {.others = true, .names = true},
                                        .last_values = true};
            socket_->to_server.write(watching::encode_hello({}, {}, token.c_str()).bytes());
            socket_->to_server.write(watching::encode_request({watch}).bytes());
        }
    } else if (socket_->to_client.size() > 0) {
        inbox_->read(socket_->to_client, trace_.random);
        for (auto frames = inbox_->next(); !frames.empty(); frames = inbox_->next()) {
            take(frames, server);
        }
    } else if (socket_->to_client.is_ended) {
        socket_->is_abandoned = socket_->to_server.is_ended = true;
        socket_.reset();
    }
}

void Onlooker::take(const Message& frames, const Server& server) {
    const auto& rights = onlooker_rights();
    for (const Frame& frame : frames) {
        REQUIRE(leak_in(frame.message(), rights, server.store.world().catalog()).empty());
    }
    if (frames.front().message().body_as_WatchUpdate() == nullptr) {
        return;
    }
    const auto update = watching::decode_update(frames);
    INFO("the onlooker at " << update.sequence << ": " << update.summary());
    REQUIRE_FALSE(update.error);
    timeline_.show(update.sequence);
    mirror_.apply(update);
    const model::World& world = timeline_.at(update.sequence);
    const auto is_readable = [&](std::uint32_t id) {
        return rights.reads(world.components.at(id));
    };
    REQUIRE(outline_of(mirror_.rows, [](std::uint32_t /*id*/) { return true; }) ==
            outline_of(world.entities, is_readable));
    trace_.count("update for a limited token", !update.reset);
}

}  // namespace ecsd::test::simulation
