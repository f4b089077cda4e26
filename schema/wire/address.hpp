#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

namespace ecsd {

/// Where a server listens: `HOST:PORT` or `[IPV6]:PORT`, either of which may follow `tls:`, `ws:`
/// or `wss:`; or `unix:PATH`.
struct Address {
    std::string host;
    std::uint16_t port = 0;
    /// Not empty for a Unix socket.
    std::string path;
    bool tls = false;
    bool websocket = false;
};

Result<Address> parse_address(std::string_view text);

/// For the client library, which does not speak WebSocket.
Result<Address> parse_dialled_address(std::string_view text);

/// The entries of a list with commas.
std::vector<std::string_view> split_addresses(std::string_view text);

std::string to_string(const Address& address);

}  // namespace ecsd
