#include "past/past_world.hpp"

#include <optional>

#include "base/block_pool.hpp"
#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "debugger/request_summary.hpp"
#include "debugger/rights/past_sight.hpp"
#include "log/log.hpp"
#include "net/service.hpp"
#include "net/sockets/server.hpp"
#include "replay/moment.hpp"
#include "replay/player.hpp"
#include "replay/served_past.hpp"

namespace ecsd::past {
namespace {

constexpr std::size_t idle_buffer_bytes = 4 * mebibyte;

}  // namespace

Result<void> serve_moment(const DaemonLink& daemon, const replay::Warn& warn) {
    const auto& task = daemon.task();
    const auto recording = daemon.open_recording(warn);
    ECSD_TRY(recording);
    const auto moment = replay::find_moment(*recording, as_text(daemon.question().bytes()));
    ECSD_TRY(moment);
    ECSD_TRY(replay::check_since(*moment, task.earliest));

    BlockPool world_memory(0);
    BlockPool buffers(idle_buffer_bytes);
    auto limits = task.request_limits;
    limits.memory_bytes = task.memory_bytes;
    commands::Store store(limits, &world_memory, &buffers);
    replay::Player player(*recording, store);
    ECSD_TRY(player.seek(*moment));
    const auto sight = debugger::PastSight::of(daemon.rights(), player);
    ECSD_TRY(sight);
    replay::ServedPast past(player, task.earliest, debugger::summarise_request);
    store.attach(past.history());

    log::Log log({.standard_error = false});
    net::Service service{
        .store = store,
        .log = log,
        .world_memory = world_memory,
        .buffers = buffers,
        .limits = {.frame_bytes = task.frame_bytes},
        .admits_any_user = true,
        .tokenless_rights = sight->rights_in(store.world().catalog()),
        .world_id = task.world,
        .epoch = task.epoch,
        .past_moment = net::PastMoment{player.ledger().time, player.lacks_samples()},
        .last_connection = task.connection - 1};
    net::Server(service, std::nullopt).serve_one(net::reader_socket);
    return {};
}

}  // namespace ecsd::past
