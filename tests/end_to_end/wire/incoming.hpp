#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "end_to_end/wire/outgoing.hpp"

namespace ecsd::test {

struct Welcome {
    std::uint32_t version = 0;
    Pair world{};
    Pair position{};
    std::uint64_t connection = 0;
    /// By their names in the schema.
    std::map<std::string, std::uint64_t> limits;
    bool read_only = false;
    /// The sequence number of a past world.
    std::optional<std::uint64_t> at;
};

struct ClientStats {
    std::uint64_t connection = 0;
    Pair id{};
    std::string address;
    std::uint64_t requests = 0;
    std::uint64_t refused = 0;
    std::uint64_t stale_handles = 0;
    std::uint64_t buffered_bytes = 0;
};

struct Statistics {
    std::uint64_t uptime_ms = 0;
    std::uint64_t entities = 0;
    std::uint64_t client_count = 0;
    std::uint64_t world_bytes = 0;
    std::uint64_t buffered_bytes = 0;
    std::uint64_t requests = 0;
    std::uint64_t refused = 0;
    std::uint64_t stale_handles = 0;
    /// From p50 up to the maximum.
    std::vector<std::uint64_t> latency_ns;
    std::vector<std::uint64_t> table_entities;
    std::map<std::string, std::uint64_t> component_entities;
    std::map<std::string, std::uint64_t> component_bytes;
    std::map<std::string, ClientStats> clients;
    std::uint64_t memory_bytes = 0;
    std::uint64_t memory_limit_bytes = 0;
    /// Readers, feeds, and clients that wait.
    std::vector<std::uint64_t> readers;
};

struct LogLine {
    std::uint64_t number = 0;
    Level level = Level::debug;
    std::string source;
    std::string text;
};

/// Any message from the server, with a reply's frames and outputs joined.
struct Message {
    /// The body's name in the schema, such as `Reply`.
    std::string kind;
    /// The error code's name in the schema, or empty.
    std::string code;
    std::string error;
    int command_at_fault = -1;

    Welcome welcome;

    std::uint64_t number = 0;
    std::uint64_t sequence = 0;
    std::size_t frames = 0;
    bool recalled = false;
    /// Of a watch's update.
    bool reset = false;
    /// One for each command.
    std::vector<std::uint64_t> counts;
    std::vector<std::uint64_t> handles;
    /// The first column of the rows.
    std::vector<std::uint64_t> values;
    Counter defined;
    std::string hash;
    Statistics statistics;

    std::vector<LogLine> lines;
    std::uint64_t missed = 0;
    std::uint64_t next_line = 0;

    /// Of a search.
    std::vector<std::uint64_t> event_sequences;
    bool done = false;
};

/// Turns the server's bytes into messages, and throws where they break the protocol.
class Decoder {
public:
    void add(std::string_view bytes) { unread_ += bytes; }
    std::optional<Message> next();

    /// The bytes that are not yet a whole frame.
    const std::string& unread() const { return unread_; }

private:
    std::string unread_;
    Message partial_;
};

}  // namespace ecsd::test
