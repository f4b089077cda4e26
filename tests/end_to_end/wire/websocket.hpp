#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/random.hpp"

// A client's side of RFC 6455, written from the text, so that it can also break the rules.

namespace ecsd::test::websocket {

/// A frame's first byte is an opcode, with `last` unless more fragments follow.
inline constexpr unsigned continuation = 0x0;
inline constexpr unsigned text = 0x1;
inline constexpr unsigned binary = 0x2;
inline constexpr unsigned close = 0x8;
inline constexpr unsigned ping = 0x9;
inline constexpr unsigned pong = 0xA;
inline constexpr unsigned last = 0x80;

/// The RFC's example. Each of `headers` has its line's end.
std::string request(const std::string& headers = {});

/// A masked frame. With `claimed_bytes`, that is the length in its header.
std::string frame(unsigned first_byte, std::string_view payload = {},
                  std::optional<std::uint64_t> claimed_bytes = {});

inline std::string message(std::string_view payload) {
    return frame(last | binary, payload);
}

/// Random messages in random fragments, some of them empty, with pings and pongs between.
std::string fragmented(std::string_view payload, Random& random);

struct ServerFrame {
    unsigned opcode = 0;
    std::string payload;
};

/// Removes the first frame, if it is whole. Throws if it is not as ecsd would send it.
std::optional<ServerFrame> take_frame(std::string& bytes);

}  // namespace ecsd::test::websocket
