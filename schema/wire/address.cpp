#include "wire/address.hpp"

#include <cstddef>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd {
namespace {

constexpr std::string_view unix_scheme = "unix:";
/// What Linux's `sockaddr_un` holds.
constexpr std::size_t max_path_bytes = 107;

std::string_view scheme_of(const Address& address) {
    if (address.websocket) {
        return address.tls ? "wss:" : "ws:";
    }
    return address.tls ? "tls:" : "";
}

/// The address with only its scheme filled in. In `ws:7340`, `ws` is a host.
Address read_scheme(std::string_view text) {
    const auto has = [&](std::string_view scheme) {
        return text.starts_with(scheme) &&
               text.find_first_not_of("0123456789", scheme.size()) != std::string_view::npos;
    };
    return {.tls = has("tls:") || has("wss:"), .websocket = has("ws:") || has("wss:")};
}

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

    auto address = read_scheme(text);
    const auto place = text.substr(scheme_of(address).size());
    const auto colon = place.rfind(':');
    auto host = place.substr(0, colon);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed) {
        host = host.substr(1, host.size() - 2);
    }
    address.host = host;
    if (colon == std::string_view::npos || host.empty() ||
        host.find_first_of(bracketed ? "/ " : "/ :") != std::string_view::npos ||
        !parse_whole(place.substr(colon + 1), address.port)) {
        return failure(ErrorCode::invalid_argument,
                       "{} is not an address; write {}, with a port up to 65535", in_quotes(text),
                       address.websocket ? "ws:HOST:PORT or wss:HOST:PORT, without slashes"
                                         : "HOST:PORT, [IPV6]:PORT, tls:HOST:PORT or unix:PATH");
    }
    return address;
}

Result<Address> parse_dialled_address(std::string_view text) {
    if (read_scheme(text).websocket) {
        return failure(ErrorCode::invalid_argument,
                       "{} is a WebSocket address, and this client uses TCP; give one at which "
                       "ecsd listens as HOST:PORT, tls:HOST:PORT or unix:PATH",
                       in_quotes(text));
    }
    return parse_address(text);
}

// Every address has a colon, and a path may have a comma.
std::vector<std::string_view> split_addresses(std::string_view text) {
    std::vector<std::string_view> entries;
    for (auto comma = text.find(','); comma != std::string_view::npos;
         comma = text.find(',', comma + 1)) {
        if (text.find(':', comma) < text.find(',', comma + 1)) {
            entries.push_back(trimmed(text.substr(0, comma)));
            text = trimmed(text.substr(comma + 1));
            comma = 0;
        }
    }
    entries.push_back(text);
    return entries;
}

std::string to_string(const Address& address) {
    if (!address.path.empty()) {
        return fmt::format("{}{}", unix_scheme, address.path);
    }
    const auto scheme = scheme_of(address);
    return address.host.find(':') == std::string::npos
               ? fmt::format("{}{}:{}", scheme, address.host, address.port)
               : fmt::format("{}[{}]:{}", scheme, address.host, address.port);
}

}  // namespace ecsd
