#pragma once

#include <span>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include <ecsd/result.hpp>

#include "wire/address.hpp"

namespace ecsd::http {

struct Listeners {
    std::vector<asio::ip::tcp::acceptor> acceptors;
    /// Those that were asked for, with the port that each got.
    std::vector<Address> addresses;
};

/// A name stands for all of its addresses that this machine has, on one port. `[::]` takes IPv4
/// too, unless an IPv4 address is given the same port.
Result<Listeners> open_listeners(asio::io_context& io, std::span<const Address> addresses);

}  // namespace ecsd::http
