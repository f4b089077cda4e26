#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "support/daemon/process.hpp"

namespace ecsd::test {

/// The paths of two PEM files.
struct Certificate {
    std::string chain;
    std::string key;
};

/// A new certificate authority. Its files last as long as it does.
class Authority {
public:
    Authority();
    ~Authority();

    /// Its own certificate, for a client to trust.
    const std::string& file() const { return file_; }

    /// A server's certificate for `names`. With a negative `lifetime` it has expired.
    Certificate issue(const std::string& names = "DNS:localhost,IP:127.0.0.1",
                      std::chrono::hours lifetime = std::chrono::hours(24));

private:
    struct Identity;

    TemporaryDirectory folder_;
    std::unique_ptr<Identity> identity_;
    std::string file_;
    int issued_ = 0;
};

}  // namespace ecsd::test
