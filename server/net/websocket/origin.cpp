#include "net/websocket/origin.hpp"

#include <array>
#include <cstdint>

#include <arpa/inet.h>
#include <http_parser.h>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::net {
namespace {

constexpr std::string_view after_scheme = "://";
constexpr std::size_t max_origin_bytes = 512;

Error not_an_origin(std::string_view url, std::string_view advice) {
    return failure(ErrorCode::invalid_argument, "{} is not an origin; {}", in_quotes(url), advice);
}

bool is_scheme(std::string_view text) {
    return !text.empty() &&
           text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.") == std::string::npos;
}

bool is_default_port(std::string_view scheme, std::uint16_t port) {
    return (scheme == "http" && port == 80) || (scheme == "https" && port == 443);
}

/// An IPv6 address has many spellings.
std::string spell_host(const std::string& host) {
    in6_addr address{};
    std::array<char, INET6_ADDRSTRLEN> shortest{};
    if (inet_pton(AF_INET6, host.c_str(), &address) != 1) {
        return host;
    }
    return fmt::format("[{}]", inet_ntop(AF_INET6, &address, shortest.data(), shortest.size()));
}

}  // namespace

Result<std::string> parse_origin(std::string_view url) {
    const auto text = lower_case(url);
    const auto scheme = text.substr(0, text.find(after_scheme));
    if (text.find('*') != std::string::npos) {
        return not_an_origin(url, "there are no wildcards, so list each site");
    }
    if (scheme == "null" || scheme == "file") {
        return not_an_origin(url,
                             "any website can pose as a local file, so serve the page over HTTP, "
                             "as from http://localhost:8080");
    }
    if (scheme == "ws" || scheme == "wss") {
        return not_an_origin(url, "give the address of the web page, and not that of ecsd");
    }

    // The library knows no scheme with a hyphen, such as a browser extension's.
    const auto rest = "http" + text.substr(scheme.size());
    http_parser_url parts{};
    const auto part = [&](http_parser_url_fields field) {
        return rest.substr(parts.field_data[field].off, parts.field_data[field].len);
    };
    const auto has = [&](http_parser_url_fields field) {
        return (parts.field_set & (1U << field)) != 0;
    };
    const bool is_url = is_scheme(scheme) && text.size() <= max_origin_bytes &&
                        http_parser_parse_url(rest.data(), rest.size(), 0, &parts) == 0;
    const auto host = is_url ? spell_host(part(UF_HOST)) : "";
    if (host.empty() || (rest.find("//[") != std::string::npos && !host.starts_with('['))) {
        return not_an_origin(url,
                             "write SCHEME://HOST or SCHEME://HOST:PORT in ASCII, as in "
                             "https://example.com or http://localhost:8080");
    }
    auto origin = fmt::format("{}{}{}", scheme, after_scheme, host);
    if (has(UF_PORT) && !is_default_port(scheme, parts.port)) {
        origin += fmt::format(":{}", parts.port);
    }
    if (part(UF_PATH).size() > 1 || text.find_first_of("?#@") != std::string::npos) {
        return not_an_origin(
            url, fmt::format("a browser tells only the site of a page, so write {}", origin));
    }
    return origin;
}

}  // namespace ecsd::net
