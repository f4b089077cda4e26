#include "resolve.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include "failure.hpp"
#include "text.hpp"

namespace ecsd::net {

Error cannot_listen(const Address& address, std::error_code error) {
    return failure(ErrorCode::no_connection, "cannot listen on {}: {}",
                   printable(to_string(address)), error.message());
}

Result<Address> resolve(Address address) {
    if (!address.path.empty()) {
        return address;
    }
    asio::io_context io;
    asio::error_code error;
    const auto found =
        asio::ip::tcp::resolver(io).resolve(address.host, std::to_string(address.port),
                                            asio::ip::tcp::resolver::numeric_service, error);
    if (error) {
        return cannot_listen(address, error);
    }
    address.host = found.begin()->endpoint().address().to_string();
    return address;
}

bool is_beyond_loopback(const Address& resolved) {
    asio::error_code not_numeric;
    return resolved.path.empty() &&
           !asio::ip::make_address(resolved.host, not_numeric).is_loopback();
}

}  // namespace ecsd::net
