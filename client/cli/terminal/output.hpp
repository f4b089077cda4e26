#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "protocol_limits.hpp"

namespace ecsd::cli {

/// Buffered standard output. After a write fails, the rest is dropped and `finish` reports it.
class Output {
public:
    /// Without `force_json`, a terminal gets tables and anything else JSON Lines.
    explicit Output(bool force_json);

    bool wants_json() const { return json_; }

    /// Adds a line break.
    void line(std::string_view text);
    void write(std::string_view text);
    void flush();

    bool has_written() const { return has_written_; }

    /// False once nothing more can be written, so that a long listing can stop.
    bool is_open() const { return error_number_ == 0; }

    /// Notices that a pipe's reader has gone, without writing to it.
    void check_reader();

    /// Flushes. A reader that has gone, as `head` does, is not an error.
    Result<void> finish();

private:
    static constexpr std::size_t buffer_bytes = 64 * kibibyte;

    bool json_;
    bool has_written_ = false;
    std::string buffer_;
    int error_number_ = 0;
};

/// The columns of the terminal on a file descriptor; 80 if it does not say.
std::size_t terminal_width(int descriptor);

/// One line on standard error, made printable. It starts with the program's name, unless it starts
/// with `file:line:`, which editors look for.
void print_message(std::string_view message);

/// `2026-03-01T12:00:00.250000Z`.
std::string rfc_3339(std::chrono::sys_time<std::chrono::microseconds> time);

/// `1 entity`, `12,345 entities`.
std::string entity_count(std::uint64_t count);
/// `12,345`.
std::string with_commas(std::uint64_t number);

}  // namespace ecsd::cli
