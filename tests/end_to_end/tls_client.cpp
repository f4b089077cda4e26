#include "end_to_end/tls_client.hpp"

#include <array>
#include <csignal>
#include <stdexcept>

#include <openssl/err.h>

namespace ecsd::test {

TlsClient::TlsClient(const std::string& address, const std::string& authority_file)
    : socket_(address),
      context_(SSL_CTX_new(TLS_client_method()), SSL_CTX_free),
      state_(SSL_new(context_.get()), SSL_free) {
    // OpenSSL writes with no flags. Unlike ignoring the signal, a handler is not inherited.
    std::signal(SIGPIPE, [](int /*signal*/) {});
    SSL_CTX_load_verify_locations(context_.get(), authority_file.c_str(), nullptr);
    SSL_set_verify(state(), SSL_VERIFY_PEER, nullptr);
    X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(state()), "127.0.0.1");
    SSL_set_fd(state(), socket_.descriptor());
}

bool TlsClient::shake_hands() {
    const bool succeeded = SSL_connect(state()) == 1;
    ERR_clear_error();
    return succeeded;
}

void TlsClient::send(std::string_view bytes) {
    if (SSL_write(state(), bytes.data(), static_cast<int>(bytes.size())) <= 0) {
        throw std::runtime_error("the server takes no more");
    }
}

Message TlsClient::receive() {
    auto message = decoder_.next();
    for (std::array<char, 16 * kibibyte> buffer{}; !message; message = decoder_.next()) {
        std::size_t count = 0;
        if (SSL_read_ex(state(), buffer.data(), buffer.size(), &count) != 1) {
            throw std::runtime_error("the server says no more");
        }
        decoder_.add({buffer.data(), count});
    }
    return std::move(*message);
}

bool TlsClient::ends_cleanly() {
    char byte = 0;
    return decoder_.unread().empty() &&
           SSL_get_error(state(), SSL_read(state(), &byte, 1)) == SSL_ERROR_ZERO_RETURN;
}

}  // namespace ecsd::test
