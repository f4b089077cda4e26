#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "log/log_cursor.hpp"
#include "log/log_limiter.hpp"
#include "log/log_line.hpp"
#include "log/log_outlet.hpp"
#include "log/log_ring.hpp"
#include "log/log_sinks.hpp"

namespace ecsd::log {

struct Options {
    std::size_t lines = 10'000;  ///< The ring holds at least one.
    Level level = Level::info;
    std::uint32_t client_lines_per_second = 100;  ///< Zero suppresses all of clients' own lines.
    bool standard_error = true;
};

/// The timeline that the server and its clients share. For one thread.
///
/// Text must be valid UTF-8. It is cut at `max_text_bytes`, and is never a format string. A line
/// below the log's level is dropped, and costs its client nothing.
class Log {
public:
    explicit Log(Options options);
    Log(const Log&) = delete;
    Log& operator=(const Log&) = delete;

    /// Reports what is still suppressed.
    ~Log();

    bool enabled(Level level) const { return level >= level_; }

    /// The server's own line, with the source "ecsd". Never limited.
    void write(Level level, std::string_view text);

    /// The same, for a line that every token may read. It must quote nothing of the world.
    void announce(Level level, std::string_view text);

    /// The server's line about something that a client did. It counts against that client.
    void write_about(Source source, Level level, std::string_view text,
                     std::chrono::steady_clock::time_point now);

    /// A client's own line, under its name. False if a rate limit suppressed it.
    bool write_from(Source source, Level level, std::string_view text,
                    std::chrono::steady_clock::time_point now);

    /// Logs how many lines were suppressed, and whose, and gives standard error the lines that it
    /// could not take before. Call it about once a second.
    void flush_suppressed(std::chrono::steady_clock::time_point now);

    /// Waits a little for standard error to take the last lines, as the destructor does.
    void finish_output() { sinks_.drain(Outlet::last_wait); }

    const LogRing& ring() const { return ring_; }

private:
    void append(std::string_view source, Level level, std::string_view text, Readers readers);
    bool write_limited(Source source, Limiter::Kind kind, Level level, std::string_view text,
                       Instant now);

    Level level_;
    LogRing ring_;
    Sinks sinks_;
    Limiter limiter_;
};

}  // namespace ecsd::log
