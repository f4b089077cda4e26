#include "wire/address.hpp"

#include <sys/un.h>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd {
namespace {

constexpr std::string_view unix_scheme = "unix:";
constexpr std::string_view tls_scheme = "tls:";
constexpr std::size_t max_path_bytes = sizeof(sockaddr_un::sun_path) - 1;

}  // namespace

Result<Address> parse_address(std::string_view text) {
    if (text.starts_with(unix_scheme)) {
        const auto path = text.substr(unix_scheme.size());
        if (path.empty() || path.size() > max_path_bytes) {
            return failure(ErrorCode::invalid_argument,
                           "the path in {} must have from 1 to {} bytes", in_quotes(text),
                           max_path_bytes);
        }
        return Address{.path = std::string(path)};
    }

    const auto colon = text.rfind(':');
    auto host = text.substr(0, colon);
    const bool tls = host.starts_with(tls_scheme);
    host.remove_prefix(tls ? tls_scheme.size() : 0);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed) {
        host = host.substr(1, host.size() - 2);
    }
    Address address{.host = std::string(host), .tls = tls};
    if (colon == std::string_view::npos || host.empty() ||
        host.find_first_of(bracketed ? "/ " : "/ :") != std::string_view::npos ||
        !parse_whole(text.substr(colon + 1), address.port)) {
        return failure(ErrorCode::invalid_argument,
                       "{} is not an address; write HOST:PORT, [IPV6]:PORT, tls:HOST:PORT or "
                       "unix:PATH, with a port up to 65535",
                       in_quotes(text));
    }
    return address;
}

std::string to_string(const Address& address) {
    if (!address.path.empty()) {
        return fmt::format("{}{}", unix_scheme, address.path);
    }
    const auto scheme = address.tls ? tls_scheme : "";
    return address.host.find(':') == std::string::npos
               ? fmt::format("{}{}:{}", scheme, address.host, address.port)
               : fmt::format("{}[{}]:{}", scheme, address.host, address.port);
}

}  // namespace ecsd
