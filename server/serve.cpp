#include "serve.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/random_id.hpp"
#include "base/text.hpp"
#include "cluster/etcd/etcd_coordinator.hpp"
#include "journal/journal.hpp"
#include "listening/resolve.hpp"
#include "memory/heap.hpp"
#include "memory/system_memory.hpp"
#include "net/access_reload.hpp"
#include "net/sockets/server.hpp"
#include "readiness.hpp"

namespace ecsd {
namespace {

/// The most free memory that a pool keeps, which a server does for a second or two.
std::size_t idle_pool_bytes(const Options& options) {
    return std::min<std::uint64_t>(gibibyte, options.request_limits.memory_bytes / 2);
}

void log_start(Engine& engine, Id id, std::string_view how) {
    const auto& limit = engine.store.memory();
    const auto safe = memory::safe_limit(memory::SystemMemory::read());
    engine.log.announce(limit.bytes() > safe.bytes ? log::Level::warn : log::Level::info,
                        fmt::format("ecsd {} serves {} {}; {}", ECSD_VERSION,
                                    id == Id{} ? "a world to come" : "world " + to_string(id), how,
                                    memory::explain_limit(limit.bytes(), safe)));
    if (limit.used_bytes() > limit.bytes()) {
        engine.log.announce(
            log::Level::warn,
            fmt::format(
                "the server already holds {}, so the world can be read and shrunk, but cannot grow",
                byte_size(limit.used_bytes())));
    }
}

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

void warn_if_exposed(log::Log& log, const Address& address, const net::Tokens& tokens) {
    if (!listening::is_beyond_loopback(address)) {
        return;
    }
    if (!tokens.are_required()) {
        log.write(log::Level::warn,
                  fmt::format("anyone who can reach {} is admitted with no token (--insecure)",
                              to_string(address)));
    } else if (!address.tls) {
        log.write(log::Level::warn,
                  fmt::format("tokens and data travel in clear to {}; on a network that you do not "
                              "trust, listen on {}:HOST:PORT",
                              to_string(address), address.websocket ? "wss" : "tls"));
    }
}

struct Listening {
    /// One for each `--listen`, with the port that it got. A host stays as it was given, since a
    /// certificate has that name and not the number that it stands for.
    std::vector<Address> addresses;
    /// The first lines answer the flags one for one. Names' further addresses follow.
    std::string lines;
};

Result<Listening> listen_to_all(net::Server& server, const Options& options, log::Log& log) {
    Listening listening;
    std::string further;
    for (const auto& bindings : options.bindings) {
        const auto bound = server.listen(bindings);
        ECSD_TRY(bound);
        listening.addresses.push_back(options.addresses.at(listening.addresses.size()));
        listening.addresses.back().port = bound->front().port;
        for (const Address& address : *bound) {
            warn_if_exposed(log, address, options.tokens);
            (&address == bound->data() ? listening.lines : further) +=
                fmt::format("listening on {}\n", to_string(address));
        }
    }
    listening.lines += further;
    return listening;
}

/// A directory that was there already may have other uses, so its mode is not ours to change.
void warn_if_shared(log::Log& log, const std::string& directory, const std::string& shown) {
    using std::filesystem::perms;
    std::error_code unreadable;
    const auto mode = std::filesystem::status(directory, unreadable).permissions();
    if (!unreadable && (mode & (perms::group_all | perms::others_all)) != perms::none) {
        log.write(log::Level::warn,
                  fmt::format("{} is open to other users (mode {:o}); `chmod 700` makes it private",
                              shown, static_cast<unsigned>(mode & perms::all)));
    }
}

[[noreturn]] void stop_at_once(log::Log& log, const std::string& why) {
    log.write(log::Level::error, why);
    log.finish_output();
    std::_Exit(static_cast<int>(ExitStatus::refused));
}

ExitStatus conclude_serving(log::Log& log, ExitStatus status, const Result<void>& closed) {
    if (!closed) {
        log.write(log::Level::error, closed.error().message);
    }
    return closed ? status : ExitStatus::refused;
}

ExitStatus serve_as_leader(const Options& options, Engine& engine,
                           const journal::Environment& environment, ServedWorld world) {
    const auto path = environment.disk.path({});
    const auto opened = journal::Journal::open(environment, options.journal, engine.store);
    if (!opened) {
        return refuse_to_start(engine.log, opened.error(), path);
    }
    warn_if_shared(engine.log, options.data_directory, path);
    journal::Journal& journal = **opened;
    replication::Source source(engine.store, options.replication);
    source.attach(&journal);
    const auto how = fmt::format("from {}, at sequence {}", path, number(engine.store.sequence()));
    world.id = journal.manifest().world;
    world.epoch = journal.position().epoch;
    world.how = how;
    world.source = &source;
    const auto status = serve(options, engine, world);
    return conclude_serving(engine.log, status, journal.close());
}

ExitStatus serve_as_replica(const Options& options, Engine& engine,
                            const journal::Environment& environment, ServedWorld world) {
    const auto path = environment.disk.path({});
    std::string leader;
    for (const Address& address : options.leaders) {
        leader += (leader.empty() ? "" : ",") + to_string(address);
    }
    const auto opened = replication::Replica::open(environment, options.journal,
                                                   options.replication, engine.store, leader);
    if (!opened) {
        return refuse_to_start(engine.log, opened.error(), path);
    }
    warn_if_shared(engine.log, options.data_directory, path);
    replication::Replica& replica = **opened;
    replica.events.on_stop = [&](const Error& why) { stop_at_once(engine.log, why.message); };
    const auto how = fmt::format("from {}, as a replica of {}", path, printable(leader));
    world.how = how;
    world.replica = &replica;
    const auto status = serve(options, engine, world);
    return conclude_serving(engine.log, status, replica.close());
}

ExitStatus serve_as_member(const Options& options, Engine& engine,
                           const journal::Environment& environment, ServedWorld world) {
    const auto path = environment.disk.path({});
    Mailbox mailbox;
    const auto coordinator =
        cluster::connect_to_etcd(options.etcd, options.cluster.name,
                                 [&mailbox](auto work) { mailbox.post(std::move(work)); });
    if (!coordinator) {
        return refuse_to_start(engine.log, coordinator.error(), path);
    }
    const auto opened = cluster::Member::open(environment, options.journal, options.replication,
                                              options.cluster, engine.store, **coordinator);
    if (!opened && opened.error().code == ErrorCode::damaged) {
        engine.log.write(
            log::Level::error,
            fmt::format("{}; move {} away, and this member is seeded again by the leader",
                        opened.error().message, path));
        return ExitStatus::refused;
    }
    if (!opened) {
        return refuse_to_start(engine.log, opened.error(), path);
    }
    warn_if_shared(engine.log, options.data_directory, path);
    cluster::Member& member = **opened;
    member.events.on_stop = [&](const Error& why) { stop_at_once(engine.log, why.message); };
    const auto how = fmt::format("from {}, in the cluster {}", path, options.cluster.name);
    world.how = how;
    world.member = &member;
    world.mailbox = &mailbox;
    const auto status = serve(options, engine, world);
    return conclude_serving(engine.log, status, member.close());
}

/// The first that members can dial, as another machine or directory would have to write it.
Address usual_advertised(const std::vector<Address>& bound) {
    Address address = *std::ranges::find(bound, false, &Address::websocket);
    std::array<char, HOST_NAME_MAX + 1> name{};
    if (!address.path.empty()) {
        address.path = std::filesystem::absolute(address.path);
    } else if ((address.host == "0.0.0.0" || address.host == "::") &&
               gethostname(name.data(), name.size() - 1) == 0) {
        address.host = name.data();
    }
    return address;
}

ExitStatus serve_directory(const Options& options, Engine& engine) {
    const auto disk = journal::open_directory(options.data_directory, journal::Disk::Access::write);
    if (!disk) {
        return refuse_to_start(engine.log, disk.error(), options.data_directory);
    }
    journal::ThreadScheduler scheduler;
    const journal::Environment environment{
        **disk, scheduler, engine.log, [&](const Error& error) {
            stop_at_once(engine.log, error.message +
                                         "; stopping, so that nothing is acknowledged that the "
                                         "disk may not have");
        }};
    const ServedWorld world{.scheduler = &scheduler,
                            .past = net::PastSource{(*disk)->descriptor(), options.data_directory}};
    const auto serve_as = !options.etcd.urls.empty() ? serve_as_member
                          : options.leaders.empty()  ? serve_as_leader
                                                     : serve_as_replica;
    return serve_as(options, engine, environment, world);
}

}  // namespace

Engine::Engine(const Options& options)
    : log(options.log),
      world_memory(idle_pool_bytes(options), memory::block_source()),
      buffers(idle_pool_bytes(options), memory::block_source()),
      store(options.request_limits, &world_memory, &buffers) {
    memory::claim_heap();
    store.memory().add_pool(world_memory);
    store.memory().add_pool(buffers);
    store.memory().accept_world();
    if (memory::SystemMemory::read().address_space_bytes) {
        // Or each thread would take 64 MiB of addresses for a heap of its own.
        mallopt(M_ARENA_MAX, 1);
    }
}

ExitStatus serve(const Options& options, Engine& engine, const ServedWorld& world) {
    net::Service service{.store = engine.store,
                         .log = engine.log,
                         .world_memory = engine.world_memory,
                         .buffers = engine.buffers,
                         .limits = options.client_limits,
                         .tokens = options.tokens,
                         .admits_any_user = options.access.insecure,
                         .world_id = world.id,
                         .epoch = world.epoch,
                         .source = world.source};
    if (world.replica != nullptr) {
        service.log_id = random_id().low | 1U;
        net::serve_replica(service, *world.replica);
    } else if (world.member != nullptr) {
        service.log_id = random_id().low | 1U;
        net::serve_member(service, *world.member);
    }
    if (world.past) {
        service.readers.read_from(*world.past);
    }
    net::Server server(service, options.tls, options.origins);
    engine.store.build_indexes();
    engine.store.warn_through(
        [&](std::string_view text) { engine.log.write(log::Level::warn, text); });

    const auto listening = listen_to_all(server, options, engine.log);
    if (!listening) {
        return refuse_to_start(engine.log, listening.error(), {});
    }
    const auto announce = [&] {
        log_start(engine, service.world_id, world.how);
        if (!service.tokens.file().empty()) {
            // A SIGHUP that came during recovery was ignored.
            net::reload_access(service);
        }
        std::fputs(listening->lines.c_str(), stdout);
        std::fflush(stdout);
        if (const auto told = announce_readiness(); !told) {
            engine.log.write(log::Level::warn, told.error().message);
        }
    };
    if (world.replica != nullptr) {
        world.replica->events.on_ready = announce;
        server.follow(options.credentials);
    } else if (world.member != nullptr) {
        world.mailbox->lead_to([&](auto work) { server.post(std::move(work)); });
        const auto address =
            options.advertised ? *options.advertised : usual_advertised(listening->addresses);
        auto credentials = options.credentials;
        credentials.is_member_with_tls = address.tls;
        server.follow(credentials);
        world.member->start(to_string(address));
    }
    if (world.replica == nullptr || world.replica->is_ready()) {
        announce();
    }

    auto* const scheduler = world.scheduler;
    if (scheduler != nullptr) {
        scheduler->on_completion([&] { server.post([scheduler] { scheduler->deliver(); }); });
    }
    server.run();
    if (world.mailbox != nullptr) {
        world.mailbox->lead_to({});
    }
    if (scheduler != nullptr) {
        // What is still to be answered refers to the service.
        scheduler->on_completion({});
        scheduler->drain();
    }
    return ExitStatus::done;
}

ExitStatus serve_live(const Options& options) {
    // The server handles it only once recovery is done.
    std::signal(SIGHUP, SIG_IGN);
    Engine engine(options);
    if (!options.data_directory.empty()) {
        return serve_directory(options, engine);
    }
    return serve(options, engine,
                 {random_id(), random_id().low, "from memory; it ends when the server stops"});
}

}  // namespace ecsd
