#pragma once

#include <csignal>
#include <string>
#include <vector>

#include "support/daemon/process.hpp"

namespace ecsd::test {

/// A real `ecsd` on a free loopback port, ready when the constructor returns. Its world is in
/// memory unless the flags have `--data`.
///
/// If it was not stopped, the destructor stops it and aborts unless it exits cleanly. So a crash,
/// a leak or a sanitizer's report in the daemon fails the test that caused it.
class Daemon {
public:
    /// Each of `variables` is `NAME=VALUE`.
    explicit Daemon(const std::vector<std::string>& flags = {},
                    const std::vector<std::string>& variables = {});
    ~Daemon();

    /// `127.0.0.1:PORT`.
    const std::string& address() const { return address_; }
    /// The address of the next `--listen` among the flags. Call it once for each.
    std::string next_address();
    Process& process() { return process_; }

    Finished stop(int signal = SIGTERM);

private:
    Process process_;
    std::string address_;
};

}  // namespace ecsd::test
