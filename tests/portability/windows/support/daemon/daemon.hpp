#pragma once

#include <string>
#include <vector>

namespace ecsd::test {

/// Takes the place of tests/support/daemon. A Windows program cannot run `ecsd`, so this asks
/// test_windows.py for one.
class Daemon {
public:
    /// `schema` is the path in the project of a file to define.
    explicit Daemon(const std::vector<std::string>& flags, const std::string& schema = {});
    Daemon(const Daemon&) = delete;
    Daemon& operator=(const Daemon&) = delete;
    ~Daemon();

    const std::string& address() const { return address_; }

private:
    std::string address_;
};

}  // namespace ecsd::test
