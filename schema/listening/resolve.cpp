#include "listening/resolve.hpp"

#include <algorithm>
#include <string>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::listening {

Error cannot_listen(const Address& address, std::error_code error) {
    return failure(ErrorCode::no_connection, "cannot listen on {}: {}",
                   printable(to_string(address)), error.message());
}

Result<std::vector<Address>> resolve(const Address& address) {
    if (!address.path.empty()) {
        return std::vector{address};
    }
    asio::io_context io;
    asio::error_code error;
    const auto found =
        asio::ip::tcp::resolver(io).resolve(address.host, std::to_string(address.port),
                                            asio::ip::tcp::resolver::numeric_service, error);
    if (error) {
        return cannot_listen(address, error);
    }
    std::vector<Address> resolved;
    for (const auto& entry : found) {
        const auto host = entry.endpoint().address().to_string();
        if (std::ranges::find(resolved, host, &Address::host) == resolved.end()) {
            resolved.emplace_back(address).host = host;
        }
    }
    return resolved;
}

bool is_beyond_loopback(const Address& resolved) {
    asio::error_code not_numeric;
    return resolved.path.empty() &&
           !asio::ip::make_address(resolved.host, not_numeric).is_loopback();
}

}  // namespace ecsd::listening
