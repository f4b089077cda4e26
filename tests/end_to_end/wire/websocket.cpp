#include "end_to_end/wire/websocket.hpp"

#include <array>
#include <cstddef>
#include <stdexcept>

namespace ecsd::test::websocket {
namespace {

constexpr unsigned masked = 0x80;

/// How many bytes follow the second to give this length, at the least.
unsigned extra_length_bytes(std::uint64_t length) {
    if (length < 126) {
        return 0;
    }
    return length <= 0xFFFF ? 2 : 8;
}

}  // namespace

std::string request(const std::string& headers) {
    return "GET /any/path?query HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\n"
           "Connection: keep-alive, Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"
           "Sec-WebSocket-Version: 13\r\n" +
           headers + "\r\n";
}

std::string frame(unsigned first_byte, std::string_view payload,
                  std::optional<std::uint64_t> claimed_bytes) {
    constexpr std::string_view mask = "\x37\xfa\x21\x3d";
    const auto length = claimed_bytes.value_or(payload.size());
    const auto extra = extra_length_bytes(length);
    const auto short_length = extra == 0 ? length : 126 + extra / 8;
    std::string bytes{static_cast<char>(first_byte), static_cast<char>(masked | short_length)};
    for (auto place = extra; place-- > 0;) {
        bytes += static_cast<char>(length >> (8 * place));
    }
    bytes += mask;
    for (std::size_t i = 0; i < payload.size(); ++i) {
        bytes += static_cast<char>(payload[i] ^ mask[i % mask.size()]);
    }
    return bytes;
}

std::string fragmented(std::string_view payload, Random& random) {
    constexpr std::array<std::size_t, 9> sizes{0, 1, 3, 125, 126, 4096, 5000, 65'535, 65'536};
    std::string bytes;
    for (bool starts = true; !payload.empty() || !starts;) {
        const auto size = random.pick(sizes);
        const auto piece = payload.substr(0, random.one_in(2) ? size : random.below(size + 1));
        payload.remove_prefix(piece.size());
        const bool ends = random.one_in(3);
        bytes += frame((starts ? binary : continuation) | (ends ? last : 0), piece);
        starts = ends;
        if (random.one_in(3)) {
            const auto opcode = random.one_in(4) ? pong : ping;
            bytes += frame(last | opcode, std::string(random.below(126U), 'p'));
        }
    }
    return bytes;
}

std::optional<ServerFrame> take_frame(std::string& bytes) {
    const auto octet = [&](std::size_t place) -> unsigned {
        return place < bytes.size() ? static_cast<unsigned char>(bytes[place]) : 0;
    };
    const auto extra = octet(1) < 126 ? 0 : 2 + 6 * (octet(1) - 126);
    std::uint64_t length = extra == 0 ? octet(1) : 0;
    if ((octet(1) & masked) != 0) {
        throw std::runtime_error("the server masked a frame");
    }
    for (unsigned place = 0; place < extra; ++place) {
        length = length << 8U | octet(2 + place);
    }
    if (bytes.size() < 2 + extra + length) {
        return std::nullopt;
    }
    ServerFrame taken{octet(0) ^ last, bytes.substr(2 + extra, length)};
    if ((taken.opcode != binary && taken.opcode != pong && taken.opcode != close) ||
        extra != extra_length_bytes(length) || (taken.opcode != binary && extra != 0)) {
        throw std::runtime_error("the server sent a frame with a wrong header");
    }
    bytes.erase(0, 2 + extra + length);
    return taken;
}

}  // namespace ecsd::test::websocket
