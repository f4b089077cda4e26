#include "net/websocket/upgrade.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <string_view>
#include <utility>

#include <openssl/evp.h>
#include <openssl/sha.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "net/greeting.hpp"

namespace ecsd::net {
namespace {

constexpr std::size_t request_read_bytes = kibibyte;

struct HttpHeader {
    std::string_view name;
    std::string_view last_value{};
    std::size_t count = 0;

    /// Empty if it is missing or repeated.
    std::string_view value() const { return count == 1 ? last_value : ""; }
};

/// The headers that matter.
struct UpgradeHeaders {
    HttpHeader origin{"Origin"};
    HttpHeader upgrade{"Upgrade"};
    HttpHeader key{"Sec-WebSocket-Key"};
    HttpHeader version{"Sec-WebSocket-Version"};
    std::string_view current_name;
};

/// They pause the parser at the end of the headers, whatever those say of a body.
http_parser_settings head_only_settings() {
    http_parser_settings settings{};
    settings.on_headers_complete = [](http_parser*) { return 1; };
    settings.on_message_complete = [](http_parser* parser) {
        http_parser_pause(parser, 1);
        return 0;
    };
    return settings;
}

/// Given all of a request at once, the parser reports each name and value in one piece.
UpgradeHeaders read_headers(std::string_view request) {
    auto settings = head_only_settings();
    settings.on_header_field = [](http_parser* parser, const char* at, std::size_t size) {
        static_cast<UpgradeHeaders*>(parser->data)->current_name = trimmed({at, size});
        return 0;
    };
    settings.on_header_value = [](http_parser* parser, const char* at, std::size_t size) {
        auto& all = *static_cast<UpgradeHeaders*>(parser->data);
        for (HttpHeader* header : {&all.origin, &all.upgrade, &all.key, &all.version}) {
            if (equal_ignoring_case(header->name, all.current_name)) {
                header->last_value = trimmed({at, size}, " \t");
                ++header->count;
            }
        }
        return 0;
    };
    UpgradeHeaders headers;
    http_parser parser{};
    http_parser_init(&parser, HTTP_REQUEST);
    parser.data = &headers;
    http_parser_execute(&parser, &settings, request.data(), request.size());
    return headers;
}

Result<void> check_origin(const HttpHeader& header, const Origins& allowed) {
    if (header.count == 0) {
        return {};
    }
    if (header.count > 1) {
        return failure(ErrorCode::access_denied,
                       "the request has several origins, and --allow-origin admits only one");
    }
    const auto origin = parse_origin(header.value());
    if (!origin) {
        return failure(ErrorCode::access_denied, "--allow-origin cannot list this page: {}",
                       origin.error().message);
    }
    if (!allowed.contains(*origin)) {
        return failure(ErrorCode::access_denied,
                       "pages from {0} may not connect; if you trust that site, start ecsd with "
                       "--allow-origin {0}",
                       printable(*origin));
    }
    return {};
}

const unsigned char* as_octets(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

/// Whether it is 16 bytes in base64.
bool is_websocket_key(std::string_view key) {
    constexpr int key_length = 24;
    std::array<unsigned char, key_length> decoded{};
    return key.size() == key_length && key.ends_with("==") &&
           EVP_DecodeBlock(decoded.data(), as_octets(key), key_length) > 0;
}

/// RFC 6455, section 4.2.2.
std::string accepting_response(std::string_view key) {
    const auto salted = fmt::format("{}258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
    std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
    if (SHA1(as_octets(salted), salted.size(), digest.data()) == nullptr) {
        throw std::bad_alloc();
    }
    std::array<unsigned char, 2 * digest.size()> proof{};
    EVP_EncodeBlock(proof.data(), digest.data(), SHA_DIGEST_LENGTH);
    return fmt::format(
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Accept: {}\r\n\r\n",
        reinterpret_cast<const char*>(proof.data()));
}

Upgrade::Answer refused(std::string_view status, Error reason, std::string_view headers = {}) {
    auto response = http_refusal(status, "This is ecsd: " + reason.message, headers);
    return {std::move(response), std::move(reason)};
}

Upgrade::Answer bad_request(Error reason) {
    return refused("400 Bad Request", std::move(reason));
}

Upgrade::Answer upgrade_required(std::string advice) {
    return refused("426 Upgrade Required", {ErrorCode::malformed, std::move(advice)},
                   "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n");
}

}  // namespace

Upgrade::Upgrade(const Origins& allowed) : allowed_(allowed) {
    http_parser_init(&parser_, HTTP_REQUEST);
}

std::span<std::byte> Upgrade::space() {
    if (filled_ == input_.size()) {
        input_.resize(std::clamp(2 * filled_, request_read_bytes, max_request_bytes));
    }
    return std::as_writable_bytes(std::span{input_}).subspan(filled_);
}

std::optional<Upgrade::Answer> Upgrade::received(std::size_t count) {
    const auto settings = head_only_settings();
    const auto start = std::exchange(filled_, filled_ + count);
    const auto parsed = http_parser_execute(&parser_, &settings, input_.data() + start, count);
    switch (const auto state = static_cast<http_errno>(parser_.http_errno); state) {
        case HPE_PAUSED:
            return judge(start + parsed);
        case HPE_INVALID_METHOD:
            return Answer{{}, other_protocol()};
        case HPE_OK:
            if (filled_ < max_request_bytes) {
                return std::nullopt;
            }
            return refused("431 Request Header Fields Too Large",
                           failure(ErrorCode::limit_exceeded, "the HTTP request is over {}",
                                   byte_size(max_request_bytes)));
        default:
            return bad_request(failure(ErrorCode::malformed, "the HTTP request is malformed: {}",
                                       http_errno_description(state)));
    }
}

Upgrade::Answer Upgrade::judge(std::size_t request_bytes) const {
    if (lacks_tls_) {
        return bad_request(
            {ErrorCode::malformed, "this port speaks only TLS; connect to wss://HOST:PORT"});
    }
    const auto headers = read_headers(std::string_view(input_).substr(0, request_bytes));
    if (const auto checked = check_origin(headers.origin, allowed_); !checked) {
        return refused("403 Forbidden", checked.error());
    }
    if (parser_.method != HTTP_GET || parser_.http_major != 1 || parser_.http_minor == 0 ||
        parser_.upgrade == 0 || !equal_ignoring_case(headers.upgrade.value(), "websocket")) {
        return upgrade_required(
            "this port speaks only WebSocket, and serves no pages; `ecsctl ui` serves the "
            "inspector, and a proxy must pass on Upgrade and Connection over HTTP/1.1");
    }
    if (headers.version.value() != "13") {
        return upgrade_required("Sec-WebSocket-Version must be 13");
    }
    if (!is_websocket_key(headers.key.value())) {
        return bad_request({ErrorCode::malformed, "Sec-WebSocket-Key must be 16 bytes in base64"});
    }
    return {accepting_response(headers.key.value()),
            {},
            input_.substr(request_bytes, filled_ - request_bytes)};
}

Error Upgrade::other_protocol() const {
    if (opens_tls(static_cast<std::byte>(input_.front()))) {
        return {ErrorCode::malformed,
                "the client began a TLS handshake, and this port does not speak TLS; connect to "
                "ws://HOST:PORT"};
    }
    return {ErrorCode::malformed,
            "this port speaks only WebSocket; ecsctl and other TCP clients need a port that ecsd "
            "opens with --listen HOST:PORT or tls:HOST:PORT"};
}

}  // namespace ecsd::net
