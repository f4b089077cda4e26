#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <openssl/ssl.h>

#include "end_to_end/raw_client.hpp"

namespace ecsd::test {

/// A client that speaks TLS, and trusts one authority. It blocks, and a wait of a minute fails.
class TlsClient {
public:
    TlsClient(const std::string& address, const std::string& authority_file);

    /// For settings, before the handshake.
    SSL* state() { return state_.get(); }

    /// False if it fails, or the certificate is not for 127.0.0.1.
    bool shake_hands();

    void send(std::string_view bytes);
    Message receive();
    /// Whether the server's output ends here, with TLS's own notice.
    bool ends_cleanly();

private:
    RawClient socket_;
    std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_;
    std::unique_ptr<SSL, decltype(&SSL_free)> state_;
    Decoder decoder_;
};

}  // namespace ecsd::test
