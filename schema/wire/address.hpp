#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd {

/// Where a server listens: `HOST:PORT` or `[IPV6]:PORT`, either after `tls:`, or `unix:PATH`.
struct Address {
    std::string host;
    std::uint16_t port = 0;
    /// Not empty for a Unix socket.
    std::string path;
    bool tls = false;
};

Result<Address> parse_address(std::string_view text);

std::string to_string(const Address& address);

}  // namespace ecsd
