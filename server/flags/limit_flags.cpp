#include "flags/limit_flags.hpp"

#include <chrono>
#include <string>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "memory/system_memory.hpp"

namespace ecsd {
namespace {

constexpr std::uint64_t most_frame_bytes = gibibyte;
constexpr std::int64_t most_readers = 1024;

}  // namespace

void add_time(CLI::App& app, const char* flag, std::chrono::microseconds& limit, const char* help) {
    const auto parse = [flag, &limit](const std::string& text) {
        const auto time = value_for(flag, parse_duration(text));
        if (time < std::chrono::milliseconds{1} || time > std::chrono::days{1}) {
            throw CLI::ValidationError(flag,
                                       fmt::format("{} is not from 1ms to 1d", in_quotes(text)));
        }
        limit = time;
    };
    app.add_option_function<std::string>(
           flag, parse, fmt::format("{} (default: {})", help, duration_text(limit)))
        ->type_name("DURATION")
        ->group("Limits");
}

void add_limits(CLI::App& app, Options& options) {
    auto& requests = options.request_limits;
    auto& clients = options.client_limits;
    requests.memory_bytes = memory::safe_limit(memory::SystemMemory::read()).bytes;
    add_size(
        app, "--max-memory", requests.memory_bytes, 1024 * most_flag_bytes,
        "Where the world stops growing; reads and despawns have twice as much again in reserve",
        memory::least_limit_bytes);
    add_count(app, "--max-connections", clients.connections, 1, 1'000'000, "Clients at one time");
    add_count(app, "--max-watches", clients.watches, 0, 1'000'000, "Watches at one time");
    add_count(app, "--max-entities", requests.entities, 1, world::Limits::most_entities,
              "Live entities");
    add_count(app, "--max-tables", requests.tables, 1, world::Limits::most_tables,
              "Different sets of components");
    add_count(app, "--max-work", requests.work, 1, INT64_MAX, "Rows that one request may visit");
    add_count(app, "--max-groups", requests.groups, 1, world::Limits::most_entities,
              "Groups in one aggregate");
    add_time(app, "--max-request-time", requests.time,
             "How long a request may run, unless it is bulk work such as an import");
    add_count(app, "--max-nesting", requests.nesting, 1, max_document_depth,
              "Depth of a document or an expression");
    add_size(app, "--max-name-bytes", requests.name_bytes, max_entity_name_bytes,
             "An entity's name", 1);
    add_size(app, "--max-collection-bytes", requests.collection_bytes, max_collection_bytes,
             "One entity's collection; below 8MiB, text and documents too", 1);
    add_size(app, "--max-frame-bytes", clients.frame_bytes, most_frame_bytes,
             "One frame from a client");
    add_size(app, "--max-request-bytes", requests.request_bytes, most_flag_bytes,
             "One request, and what it changes");
    add_size(app, "--max-reply-bytes", requests.reply_bytes, most_flag_bytes, "One reply");
    add_size(app, "--max-buffer-bytes", clients.buffer_bytes, most_flag_bytes,
             "All requests and replies in transit");
    add_count(app, "--max-readers", clients.past.readers, 0, most_readers,
              "Searches and reads of the past at one time, each in a process of its own");
    add_count(app, "--max-feeds", clients.past.feeds, 0, most_readers,
              "Change feeds at one time, each in a process of its own");
    add_size(app, "--max-reader-memory", clients.past.memory_bytes, 1024 * most_flag_bytes,
             "What each of those processes may hold", memory::least_limit_bytes,
             "twice --max-memory");
    add_time(app, "--max-reader-time", clients.past.time,
             "How long a search, or one read of the past, may take");
    add_count(app, "--log-lines", options.log.lines, 10, 10'000'000, "Lines that the log keeps");
    add_count(app, "--log-rate", options.log.client_lines_per_second, 0, 1'000'000,
              "Lines a second that a client may log");
}

}  // namespace ecsd
