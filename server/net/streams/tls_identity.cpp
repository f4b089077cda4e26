#include "net/streams/tls_identity.hpp"

#include <ctime>
#include <new>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "wire/tls_reason.hpp"

namespace ecsd::net {
namespace {

/// Why a file was refused. It clears OpenSSL's errors.
std::string take_file_fault() {
    const bool is_unreadable = ERR_SYSTEM_ERROR(ERR_peek_error());
    const auto reason = take_tls_reason();
    return is_unreadable ? reason
                         : fmt::format("it is not a usable one in PEM format ({})", reason);
}

/// OpenSSL's own would ask at the terminal.
int note_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* was_asked) {
    *static_cast<bool*>(was_asked) = true;
    return -1;
}

Result<void> use_key(SSL_CTX* context, const std::string& file) {
    bool is_encrypted = false;
    const std::unique_ptr<BIO, decltype(&BIO_free)> in(BIO_new_file(file.c_str(), "r"), BIO_free);
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
        in ? PEM_read_bio_PrivateKey(in.get(), nullptr, note_passphrase, &is_encrypted) : nullptr,
        EVP_PKEY_free);
    const bool fits = key && SSL_CTX_use_PrivateKey(context, key.get()) == 1 &&
                      SSL_CTX_check_private_key(context) == 1;
    auto cause = take_file_fault();
    if (fits) {
        return {};
    }
    if (is_encrypted) {
        cause = "it has a passphrase; `openssl pkey` writes a copy with none";
    } else if (key) {
        cause = "it is not the key of the first certificate in --tls-cert";
    }
    return failure(ErrorCode::invalid_argument, "cannot use the TLS key {}: {}", printable(file),
                   cause);
}

}  // namespace

Result<TlsIdentity> TlsIdentity::load(const std::string& chain_file, const std::string& key_file) {
    TlsIdentity identity;
    identity.chain_file_ = chain_file;
    identity.key_file_ = key_file;
    identity.context_ = {SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
    SSL_CTX* const context = identity.context();
    if (context == nullptr) {
        throw std::bad_alloc();
    }
    // The system's settings may ask for more.
    if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION) {
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    }
    // Connections are long, so resuming saves little, and strangers could fill the cache.
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);

    ERR_clear_error();
    if (SSL_CTX_use_certificate_chain_file(context, chain_file.c_str()) != 1) {
        return failure(ErrorCode::invalid_argument, "cannot use the TLS certificate {}: {}",
                       printable(chain_file), take_file_fault());
    }
    ECSD_TRY(use_key(context, key_file));
    return identity;
}

bool TlsIdentity::has_expired() const {
    const X509* certificate = SSL_CTX_get0_certificate(context());
    return ASN1_TIME_cmp_time_t(X509_get0_notAfter(certificate), std::time(nullptr)) < 0;
}

}  // namespace ecsd::net
