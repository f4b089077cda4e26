#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd {

/// Where a server listens: `HOST:PORT`, `[IPV6]:PORT` or `unix:PATH`.
struct Address {
    std::string host;
    std::uint16_t port = 0;
    /// Not empty for a Unix socket.
    std::string path;
};

Result<Address> parse_address(std::string_view text);

std::string to_string(const Address& address);

}  // namespace ecsd
