#include "serve.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>

#include <fmt/format.h>

#include "journal.hpp"
#include "random_id.hpp"
#include "server.hpp"

namespace ecsd {
namespace {

ExitStatus refuse_to_start(log::Log& log, const Error& error, const std::string& directory) {
    log.write(log::Level::error, error.message);
    if (error.code == ErrorCode::damaged) {
        log.write(log::Level::error,
                  fmt::format("nothing was changed; restore a backup, or salvage what is left with "
                              "`ecsd repair {} --into NEW`",
                              directory));
    }
    return ExitStatus::refused;
}

ExitStatus serve_directory(const Options& options, Engine& engine) {
    const auto disk = journal::open_directory(options.data_directory, journal::Disk::Access::write);
    if (!disk) {
        return refuse_to_start(engine.log, disk.error(), options.data_directory);
    }
    journal::ThreadScheduler scheduler;
    const auto stop_at_once = [&](const Error& error) {
        engine.log.write(log::Level::error, error.message +
                                                "; stopping, so that nothing is acknowledged that "
                                                "the disk may not have");
        std::_Exit(static_cast<int>(ExitStatus::refused));
    };
    const auto opened = journal::Journal::open({**disk, scheduler, engine.log, stop_at_once},
                                               options.journal, engine.store);
    if (!opened) {
        return refuse_to_start(engine.log, opened.error(), (*disk)->path({}));
    }

    journal::Journal& journal = **opened;
    const auto how = fmt::format("from {}, at sequence {}", (*disk)->path({}),
                                 static_cast<std::uint64_t>(engine.store.sequence()));
    const auto status = serve(
        options, engine, {journal.manifest().world, journal.position().epoch, how, &scheduler});
    if (const auto closed = journal.close(); !closed) {
        engine.log.write(log::Level::error, closed.error().message);
        return ExitStatus::refused;
    }
    return status;
}

}  // namespace

ExitStatus serve(const Options& options, Engine& engine, const ServedWorld& world) {
    net::Service service{.store = engine.store,
                         .log = engine.log,
                         .world_memory = engine.world_memory,
                         .buffers = engine.buffers,
                         .limits = options.client_limits,
                         .world_id = world.id,
                         .epoch = world.epoch};
    net::Server server(service);

    std::string ready;
    for (const auto& address : options.addresses) {
        const auto bound = server.listen(address);
        if (!bound) {
            return refuse_to_start(engine.log, bound.error(), {});
        }
        ready += fmt::format("listening on {}\n", to_string(*bound));
    }
    engine.log.write(log::Level::info, fmt::format("ecsd {} serves world {} {}", ECSD_VERSION,
                                                   to_string(world.id), world.how));
    std::fputs(ready.c_str(), stdout);
    std::fflush(stdout);

    auto* const scheduler = world.scheduler;
    if (scheduler != nullptr) {
        scheduler->on_completion([&] { server.post([scheduler] { scheduler->deliver(); }); });
    }
    server.run();
    if (scheduler != nullptr) {
        // What is still to be answered refers to the service.
        scheduler->on_completion({});
        scheduler->drain();
    }
    return ExitStatus::done;
}

ExitStatus serve_live(const Options& options) {
    Engine engine(options);
    if (!options.data_directory.empty()) {
        return serve_directory(options, engine);
    }
    return serve(options, engine,
                 {random_id(), random_id().low, "from memory; it ends when the server stops"});
}

}  // namespace ecsd
