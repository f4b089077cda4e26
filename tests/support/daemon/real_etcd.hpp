#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/daemon/process.hpp"

namespace ecsd::test {

/// A loopback port that the system gives to nobody else while this lives. A server can listen on
/// it, and again after a restart. Until one does, a connection to it is refused.
class ReservedPort {
public:
    ReservedPort();
    ReservedPort(const ReservedPort&) = delete;
    ReservedPort& operator=(const ReservedPort&) = delete;
    ~ReservedPort();

    /// `127.0.0.1:PORT`.
    const std::string& address() const { return address_; }
    int descriptor() const { return socket_; }

private:
    int socket_;
    std::string address_;
};

/// A real etcd of one node on free loopback ports, ready when the constructor returns. It grants
/// leases of a second or more. The program comes from the path, or else from `./dev setup`.
class RealEtcd {
public:
    /// With `--cert-file` among the flags, its URL has TLS.
    explicit RealEtcd(const std::vector<std::string>& flags = {});

    const std::string& url() const { return url_; }
    Process& process() { return *process_; }

    /// Runs `etcdctl`, which must succeed.
    void ctl(const std::vector<std::string>& arguments) const;

    void kill() { process_.reset(); }
    /// With the same data and URL.
    void start();

private:
    TemporaryDirectory folder_;
    ReservedPort clients_;
    ReservedPort peers_;
    std::string url_;
    std::vector<std::string> command_;
    std::optional<Process> process_;
};

}  // namespace ecsd::test
