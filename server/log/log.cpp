#include "log/log.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "log/log_text.hpp"

namespace ecsd::log {
namespace {

constexpr std::string_view server_source = "ecsd";

/// Keeps a client from passing its lines off as the server's. It is a second guard: the greeting
/// refuses that name.
std::string_view client_source(std::string_view name) {
    return name == server_source ? "ecsd (client)" : name;
}

}  // namespace

Log::Log(Options options)
    : level_(options.level),
      ring_(std::max<std::size_t>(options.lines, 1)),
      sinks_(ring_, options.standard_error),
      limiter_(ring_.capacity(), options.client_lines_per_second) {}

Log::~Log() {
    flush_suppressed(Instant::max() - Limiter::summary_interval);
    finish_output();
}

void Log::write(Level level, std::string_view text) {
    if (enabled(level)) {
        sinks_.write(server_source, level, shorten(text, max_text_bytes));
    }
}

void Log::announce(Level level, std::string_view text) {
    if (enabled(level)) {
        append(server_source, level, shorten(text, max_text_bytes), {.everyone = true});
    }
}

void Log::append(std::string_view source, Level level, std::string_view text, Readers readers) {
    const auto number = ring_.next_number();
    sinks_.write(source, level, text);
    // spdlog catches what a sink throws.
    if (ring_.next_number() > number) {
        ring_.open_newest_to(std::move(readers));
    }
}

void Log::write_about(Source source, Level level, std::string_view text, Instant now) {
    write_limited(source, Limiter::Kind::remark, level, text, now);
}

bool Log::write_from(Source source, Level level, std::string_view text, Instant now) {
    return write_limited(source, Limiter::Kind::own_line, level, text, now);
}

void Log::flush_suppressed(Instant now) {
    for (const Limiter::Summary& summary : limiter_.sweep(now)) {
        write(summary.level, summary.text);
    }
    sinks_.drain({});
}

bool Log::write_limited(Source source, Limiter::Kind kind, Level level, std::string_view text,
                        Instant now) {
    if (!enabled(level)) {
        return true;
    }
    const std::string name = shorten(source.name, max_source_bytes);
    const std::string line = shorten(text, max_text_bytes);
    if (!limiter_.admit({name, source.host}, kind, level, line, now)) {
        return false;
    }
    append(kind == Limiter::Kind::remark ? server_source : client_source(name), level, line,
           {.token = std::string(source.token)});
    return true;
}

}  // namespace ecsd::log
