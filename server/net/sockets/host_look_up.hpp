#pragma once

#include <functional>
#include <memory>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include "wire/address.hpp"

namespace ecsd::net {

/// Finds a host's addresses, on a thread of its own. asio has one thread for all look-ups, so that
/// of a dead leader's name would hold up the next leader's, and the end of the process.
class HostLookUp {
public:
    using Found = asio::ip::tcp::resolver::results_type;
    using Done = std::function<void(asio::error_code, const Found&)>;

    /// `done` is called later, by `io`, unless this has gone by then. It may destroy this.
    HostLookUp(asio::io_context& io, const Address& address, Done done);
    HostLookUp(const HostLookUp&) = delete;
    HostLookUp& operator=(const HostLookUp&) = delete;
    ~HostLookUp();

private:
    struct Shared;

    std::shared_ptr<Shared> shared_;
};

}  // namespace ecsd::net
