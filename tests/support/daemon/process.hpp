#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

namespace ecsd::test {

/// A new directory, removed with all that is in it.
class TemporaryDirectory {
public:
    TemporaryDirectory();
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    const std::filesystem::path& path() const { return path_; }

    /// Writes a file in it, and returns its path.
    std::string write(const std::string& name, std::string_view content) const;

private:
    std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

struct Finished {
    /// The exit status, or 128 plus the signal that killed it.
    int status = 0;
    std::string out;
    std::string err;
};

/// A child process, killed if it outlives this object or the test program. A wait that takes
/// minutes throws, so that a hang fails its test.
class Process {
public:
    /// The program is looked up on the path. `input` is its whole standard input. It inherits no
    /// ECSD_* variable; to give it one, start the arguments with `env`, `NAME=VALUE`.
    explicit Process(const std::vector<std::string>& arguments, std::string_view input = {});
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t pid() const { return pid_; }
    void signal(int number) const;

    /// The next line of standard output without its end, or nothing once that has closed.
    std::optional<std::string> read_line();

    /// What it has written to standard error so far.
    std::string errors() const;

    /// `out` is what `read_line` has not returned.
    Finished wait();

private:
    bool read_more();

    TemporaryDirectory files_;
    pid_t pid_ = -1;
    int output_ = -1;
    std::string unread_;
};

inline Finished run(const std::vector<std::string>& arguments, std::string_view input = {}) {
    return Process(arguments, input).wait();
}

}  // namespace ecsd::test
