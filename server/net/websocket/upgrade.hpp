#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include <http_parser.h>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"
#include "net/websocket/origin.hpp"

namespace ecsd::net {

/// The server's side of the HTTP request that opens a WebSocket. It does no I/O: read into
/// `space()`, and report it with `received()`, until that gives an answer.
class Upgrade {
public:
    /// A browser adds all the cookies that it has for the host.
    static constexpr std::size_t max_request_bytes = 16 * kibibyte;

    struct Answer {
        /// Empty if the client does not speak HTTP.
        std::string response;
        Result<void> outcome;
        /// What came after the request.
        std::string early_input{};
    };

    /// `allowed` must outlive it.
    explicit Upgrade(const Origins& allowed);

    /// The port needs TLS, and the client began without. Whatever it asks is refused.
    void note_missing_tls() noexcept { lacks_tls_ = true; }

    std::span<std::byte> space();
    std::optional<Answer> received(std::size_t count);

private:
    Answer judge(std::size_t request_bytes) const;
    Error other_protocol() const;

    const Origins& allowed_;
    /// It only finds the end of the request, or a fault in it.
    http_parser parser_{};
    std::string input_;
    std::size_t filled_ = 0;
    bool lacks_tls_ = false;
};

}  // namespace ecsd::net
