#pragma once

#include <string>
#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd {

/// Buffered standard output. After a write fails, the rest is dropped and `finish` reports it.
/// The program must ignore SIGPIPE.
class StandardOutput {
public:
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
    bool has_written_ = false;
    std::string buffer_;
    int error_number_ = 0;
};

}  // namespace ecsd
