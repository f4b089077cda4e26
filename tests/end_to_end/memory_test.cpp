#include <bit>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>

#include <fmt/format.h>
#include <sys/resource.h>

#include "end_to_end/served_world.hpp"
#include "support/model/model_components.hpp"
#include "support/model/model_request.hpp"
#include "support/random.hpp"

namespace ecsd::test::memory_test {

using model::Bytes;
using model::Filter;
using model::uniform;

// A sanitizer maps terabytes, and keeps freed blocks. GCC and clang announce it differently.
#ifndef __has_feature
constexpr bool clang_sanitizes = false;
#else
constexpr bool clang_sanitizes = __has_feature(address_sanitizer);
#endif
#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = clang_sanitizes;
#endif

constexpr std::size_t limit_bytes = 8 * mebibyte;
constexpr std::uint32_t tag_count = 20;

enum Sample : std::uint32_t { number, block, label, queue, ring, heat, first_tag };

model::Define samples() {
    using enum FieldType;
    model::Define define{
        {model::value("Number", {{"n", uint64}}),
         model::value("Block", {{.name = "bytes", .type = uint8, .length = 260}}),
         model::text_component("Label"),
         model::collection("Queue", CollectionKind::queue, {.type = uint8}),
         model::collection("Ring", CollectionKind::array_ring, {.type = uint8}, 4),
         model::value("Heat", {{.name = "n", .type = uint64, .length = 8}}, true)}};
    for (std::uint32_t i = 0; i < tag_count; ++i) {
        define.components.push_back(model::tag(fmt::format("Tag{}", i)));
    }
    return define;
}

/// A figure in kibibytes from the kernel's status of a process.
std::size_t status_bytes(pid_t process, const std::string& name) {
    std::ifstream status(fmt::format("/proc/{}/status", process));
    std::string word;
    while (status >> word && word != name + ":") {
    }
    std::size_t kibibytes = 0;
    REQUIRE(status >> kibibytes);
    return kibibytes * kibibyte;
}

/// A daemon that the system gives no more memory than the manual says it needs, and little time.
struct CappedWorld {
    explicit CappedWorld(std::vector<std::string> flags = {}, std::size_t bytes = limit_bytes)
        : daemon((flags.insert(flags.end(),
                               {"--max-memory", std::to_string(bytes), "--listen", unix_address}),
                  flags)) {
        const rlimit time{60, 60};
        REQUIRE(prlimit(pid(), RLIMIT_CPU, &time, nullptr) == 0);
        if (!is_sanitized) {
            // A snapshot is awaited by a thread, whose stack counts.
            const rlim_t most = status_bytes(pid(), "VmData") + 3 * bytes + 16 * mebibyte;
            const rlimit memory{most, most};
            REQUIRE(prlimit(pid(), RLIMIT_DATA, &memory, nullptr) == 0);
        }
        succeed({samples()});
    }

    pid_t pid() { return daemon.process().pid(); }

    static std::string encoded(const model::Request& request) {
        std::string bytes;
        for (const Frame& frame : model::encode(request, 1)) {
            bytes.append(reinterpret_cast<const char*>(frame.bytes().data()), frame.size());
        }
        return bytes;
    }

    Message run(const model::Request& request) {
        admin.send(encoded(request));
        return admin.receive();
    }

    Message succeed(const model::Request& request) {
        auto reply = run(request);
        REQUIRE(reply.error.empty());
        return reply;
    }

    void refuses(const model::Request& request) {
        const auto before = admin.world_hash();
        check_error(run(request), "Reply", "LimitExceeded", "(--max-memory)");
        CHECK(admin.world_hash() == before);
    }

    /// Runs `step(0)`, `step(1)` and so on, and returns the first that is refused.
    model::Request fill(const std::function<model::Request(std::uint32_t)>& step) {
        for (std::uint32_t i = 0;; ++i) {
            REQUIRE(i < 1000);
            if (auto request = step(i); !run(request).code.empty()) {
                return request;
            }
        }
    }

    TemporaryDirectory folder;
    std::string unix_address = "unix:" + (folder.path() / "socket").string();
    Daemon daemon;
    RawClient admin{daemon.address(), "admin"};
};

model::Spawn numbered(std::uint32_t count, std::vector<model::Column> columns = {}) {
    columns.push_back(uniform(number, Bytes(8)));
    return {count, std::move(columns)};
}

model::Request blocks(std::uint32_t /*step*/) {
    return {numbered(1000, {uniform(block, Bytes(260))})};
}

model::Request names(std::uint32_t step) {
    auto spawn = numbered(500);
    spawn.names.emplace();
    for (std::uint32_t i = 0; i < spawn.count; ++i) {
        spawn.names->push_back(fmt::format("{:300}-{}", i, step));
    }
    return {spawn};
}

model::Request tables(std::uint32_t step) {
    constexpr std::uint32_t per_step = 20;
    model::Request request;
    for (auto bits = step * per_step; bits < (step + 1) * per_step; ++bits) {
        auto spawn = numbered(10, {uniform(block, Bytes(260))});
        for (std::uint32_t i = 0; i < tag_count; ++i) {
            if ((bits >> i & 1U) != 0) {
                spawn.columns.push_back({first_tag + i});
            }
        }
        request.emplace_back(spawn);
    }
    return request;
}

model::Request sparse_and_expiring(std::uint32_t /*step*/) {
    auto spawn = numbered(2000, {uniform(heat, Bytes(64))});
    spawn.ttls_us = {3'600'000'000};
    return {spawn};
}

model::Request texts(std::uint32_t /*step*/) {
    return {numbered(200, {uniform(label, Bytes(1000, 'x'))})};
}

model::Request pushes(std::uint32_t /*step*/) {
    return {numbered(20), model::Push{model::SpawnRange{0, 20}, uniform(queue, Bytes(10'000))}};
}

model::Query everything() {
    return {.selection = model::Selection{{number}, {}, true, true, true}};
}

TEST_CASE("a world that has filled its memory can be read, changed, emptied and filled again") {
    const std::map<std::string, model::Request (*)(std::uint32_t)> ways{
        {"rows", blocks}, {"names", names},   {"tables", tables},
        {"texts", texts}, {"pushes", pushes}, {"sparse", sparse_and_expiring}};
    const std::string way = GENERATE("rows", "names", "tables", "texts", "pushes", "sparse");
    CAPTURE(way);
    CappedWorld world;
    const auto refused = world.fill(ways.at(way));
    world.refuses(refused);
    const auto full = RawClient(world.daemon.address(), "newcomer").statistics();
    CHECK(full.memory_limit_bytes == limit_bytes);
    CHECK(full.memory_bytes > limit_bytes * 3 / 4);
    CHECK(full.memory_bytes < limit_bytes + 100 * kibibyte);
    CHECK(full.world_bytes < full.memory_bytes);

    CHECK(world.succeed({everything()}).handles.size() == full.entities);
    world.succeed({model::Set{Filter{}, {uniform(number, Bytes(8, 1))}},
                   model::Set{Filter{{label}}, {uniform(label, Bytes(1000, 'y'))}}});
    world.succeed({model::Trim{Filter{{queue}}, queue, {100}}});
    world.succeed({model::Remove{Filter{}, {number}}});
    CHECK(world.succeed({model::Despawn{Filter{}}}).counts.at(0) == full.entities);
    world.succeed(refused);
}

TEST_CASE("what cannot fit is refused before its memory is touched") {
    CappedWorld world({}, 64 * mebibyte);
    world.succeed({numbered(1000)});
    const Bytes large(100'000, 'x');
    const model::Column long_ring{ring, large, "", true, {}, {100'000}};
    const auto peak_before = status_bytes(world.pid(), "VmHWM");

    check_error(world.run({model::Spawn{4'000'000'000}}), "Reply", "LimitExceeded",
                "--max-entities");
    world.refuses({model::Spawn{99'000'000}});
    world.refuses({numbered(3'000'000, {uniform(block, Bytes(260))})});
    world.refuses({numbered(1'000'000, {uniform(label, Bytes(100, 'x'))})});
    world.refuses({numbered(1000, {long_ring})});
    world.refuses({model::Set{Filter{}, {uniform(label, large)}}});
    world.refuses({model::Push{Filter{}, uniform(queue, large)}});
    check_error(world.run({numbered(1000, {{ring, {}, "", true, {}, {UINT32_MAX}}})}), "Reply",
                "LimitExceeded", "--max-collection-bytes");
    // The least of those would touch 20 MiB.
    CHECK((is_sanitized || status_bytes(world.pid(), "VmHWM") < peak_before + 8 * mebibyte));
}

TEST_CASE("a full world takes a request that gives back as much as it adds") {
    CappedWorld world;
    world.succeed({numbered(1000, {uniform(block, Bytes(260)), {first_tag}})});
    const auto refused = world.fill(blocks);
    world.succeed({model::Despawn{Filter{{first_tag}}}, refused.front()});
    world.refuses(refused);
}

TEST_CASE("undo and replies cannot pass the reserve") {
    CappedWorld world;
    world.fill(blocks);
    world.refuses(model::Request(10, model::Set{Filter{}, {uniform(block, Bytes(260, 1))}}));
    world.refuses(model::Request(10, everything()));

    RawClient importer(world.unix_address, "importer");
    const auto part = request_frame(1, {write_log(std::string(mebibyte, 'x'))}, {.more = true});
    for (int i = 0; i < 12; ++i) {
        importer.send(part);
    }
    check_error(importer.receive(), "Reply", "LimitExceeded", "(--max-memory)");

    RawClient greedy(world.unix_address, "greedy");
    greedy.send(size_prefix(16 * mebibyte) + std::string(4 * mebibyte, '\0'));
    check_error(greedy.receive(), "Error", "LimitExceeded", "(--max-memory)");
}

TEST_CASE("readers that stall use up the reserve, and small requests and despawns go on") {
    CappedWorld world;
    const auto refused = world.fill(blocks);
    std::deque<RawClient> stalled;
    for (const std::string name : {"a", "b", "c", "d"}) {
        stalled.emplace_back(world.unix_address, name).send(CappedWorld::encoded({everything()}));
        wait_until([&] { return world.admin.statistics().clients.at(name).requests == 1; });
    }
    check_error(stalled.back().receive(), "Reply", "LimitExceeded", "(--max-memory)");
    const auto held = world.admin.statistics();
    CHECK(held.memory_bytes > limit_bytes * 3 / 2);
    CHECK(held.memory_bytes < limit_bytes * 5 / 2);

    world.succeed({model::Despawn{Filter{}}});
    stalled.clear();
    wait_until([&] { return world.admin.statistics().client_count == 1; });
    world.succeed(refused);
}

TEST_CASE("entities expire in a full world") {
    CappedWorld world;
    const auto refused = world.fill(blocks);
    world.succeed({model::SetTtl{Filter{}, {0}}});
    world.succeed(refused);
    CHECK(world.admin.statistics().entities == 1000);
}

TEST_CASE("a directory opens under limits that its world is over, and the world can shrink") {
    const TemporaryDirectory data;
    const bool takes_snapshot = GENERATE(false, true);
    std::string hash;
    {
        CappedWorld wide({"--data", data.path()}, 4 * limit_bytes);
        auto long_named = numbered(1, {uniform(queue, Bytes(5000))});
        long_named.names = {{"a rather long name"}};
        wide.succeed({long_named});
        wide.fill([](std::uint32_t) -> model::Request {
            return {numbered(100, {uniform(label, Bytes(20'000, 'x'))})};
        });
        if (takes_snapshot) {
            CHECK(wide.admin.call({bare_commands().at("Snapshot")}).error.empty());
        }
        hash = wide.admin.world_hash();
    }
    const Daemon narrow({"--data", data.path(), "--max-memory", "8MiB", "--max-entities", "10",
                         "--max-name-bytes", "4", "--max-collection-bytes", "100"});
    RawClient client(narrow.address(), "client");
    const auto run = [&](const model::Command& command) {
        client.send(CappedWorld::encoded({command}));
        return client.receive();
    };
    const auto full = client.statistics();
    CHECK(full.world_bytes > 3 * limit_bytes);
    CHECK(client.world_hash() == hash);
    CHECK(run(everything()).handles.size() == full.entities);
    check_error(run(model::Set{Filter{}, {uniform(heat, Bytes(64))}}), "Reply", "LimitExceeded",
                "(--max-memory)");
    CHECK(run(model::Trim{model::Names{"a rather long name"}, queue, {1000}}).error.empty());
    CHECK(run(model::Despawn{Filter{}}).error.empty());
    CHECK(run(numbered(10)).error.empty());
}

TEST_CASE("the default limit fits the process's own, and the log says so") {
    if (is_sanitized) {
        return;
    }
    Process daemon({"sh", "-c", R"(ulimit -v 196608 && exec "$0" --memory --listen 127.0.0.1:0)",
                    ECSD_PROGRAM});
    RawClient client(listening_address(daemon), "client");
    CHECK(client.statistics().memory_limit_bytes == 32 * mebibyte);
    await_logged(daemon, "--max-memory is 32 MiB, which leaves room");
    CHECK_THAT(daemon.errors(), contains("RLIMIT_AS of 192 MiB"));
}

TEST_CASE("a world that loses most of its entities comes to hold little more than a restart") {
    constexpr std::uint32_t count = 200'000;
    const TemporaryDirectory folder;
    CappedWorld world({"--data", folder.path() / "world"}, 256 * mebibyte);
    const auto spawned = world.succeed({numbered(count, {uniform(label, Bytes(150, 'x'))})});
    Random random(1);
    model::Handles doomed;
    for (const auto handle : spawned.handles) {
        if (!random.one_in(10)) {
            doomed.push_back(std::bit_cast<Entity>(handle));
        }
    }
    world.succeed({model::Despawn{doomed}});
    REQUIRE(world.admin.call({bare_commands().at("Snapshot")}).code.empty());
    std::filesystem::copy(folder.path() / "world", folder.path() / "copy");
    Daemon restarted({"--data", folder.path() / "copy"});
    RawClient visitor(restarted.address(), "visitor");

    const auto world_bytes = visitor.statistics().world_bytes;
    wait_until([&] { return 2 * world.admin.statistics().world_bytes <= 3 * world_bytes; });
    if (!is_sanitized) {
        const auto resident = status_bytes(restarted.process().pid(), "VmRSS");
        wait_until([&] { return 2 * status_bytes(world.pid(), "VmRSS") <= 3 * resident; });
    }
    CHECK(world.admin.world_hash() == visitor.world_hash());
}

}  // namespace ecsd::test::memory_test
