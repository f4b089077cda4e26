#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ecsd::test {

/// A world's or client's id, or an epoch and a sequence number.
using Pair = std::array<std::uint64_t, 2>;

/// As on the wire.
enum class Level : std::uint8_t { debug, info, warn, error };

struct Hello {
    enum class Search : std::uint8_t { none, journal, feed };

    std::uint32_t version = 1;
    std::string name = "tester";
    std::optional<Pair> id;
    std::string token;
    std::optional<Pair> world;
    std::optional<Pair> position;
    std::optional<std::string> at;
    Search search = Search::none;
};

struct Draft;

/// Adds itself to a request that is being built.
using Command = std::function<void(Draft&)>;
using Commands = std::vector<Command>;

struct Envelope {
    bool more = false;
    std::vector<std::string> features;
    bool retry = false;
};

std::string hello_frame(const Hello& hello = {});
std::string request_frame(std::uint64_t number, const Commands& commands = {},
                          const Envelope& envelope = {});

/// The first four bytes of a frame that has `frame_bytes` in all.
std::string size_prefix(std::uint64_t frame_bytes);

/// A component that is one 64-bit number, and the commands that use it.
struct Counter {
    std::uint32_t id = 0;
    std::uint32_t revision = 0;

    Command spawn(std::uint32_t count, std::uint64_t value = 0) const;
    Command spawn_column(std::uint32_t count, const std::vector<std::uint64_t>& values) const;
    Command set_all(std::uint64_t value) const;
    Command query() const;
};

Command define_counter(const std::string& name = "Counter");
Command despawn(std::uint64_t handle, bool skip = false);
Command despawn_all();
Command count_entities();
Command expect_count(std::uint64_t at_least);
Command hash();
Command stats();
Command write_log(const std::string& text, Level level = Level::info);
Command unknown_command();
/// Of all entities.
Command watch_all(std::optional<Pair> resume = {});

/// Every kind of command in the schema, by name, with none of its fields.
std::map<std::string, Command> bare_commands();

struct LogQuery {
    std::uint64_t first = 0;
    std::int64_t tail = -1;
    Level level = Level::debug;
    bool follow = false;
};

Command read_log(const LogQuery& query = {});

}  // namespace ecsd::test
