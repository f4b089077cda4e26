#include "cpp/connection/tls_trust.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "cpp/system/system.hpp"
#include "wire/tls_reason.hpp"

namespace ecsd::detail {
namespace {

Result<void> load_authorities(SSL_CTX* context, std::string file) {
    const bool from_variable = file.empty();
    if (from_variable) {
        file = environment_value("ECSD_TLS_CA");
    }
    if (file.empty()) {
        // A system that has none trusts nobody, and the handshake says so.
        os::trust_system_authorities(context);
        ERR_clear_error();
    } else if (SSL_CTX_load_verify_locations(context, file.c_str(), nullptr) != 1) {
        return failure(ErrorCode::invalid_argument,
                       "cannot read PEM certificates from the TLS CA file {}{}: {}",
                       in_quotes(file), from_variable ? " in ECSD_TLS_CA" : "", take_tls_reason());
    }
    return {};
}

}  // namespace

Result<TlsTrust> TlsTrust::of(const Address& address, const Options& options) {
    TlsTrust trust;
    if (!address.tls) {
        if (options.tls_ca.empty() && !options.tls_insecure) {
            trust.is_expected_ = !environment_value("ECSD_TLS_CA").empty();
            return trust;
        }
        return failure(ErrorCode::invalid_argument,
                       "an option for TLS is given, but {} would be reached in clear; write "
                       "tls:HOST:PORT, or leave the option out",
                       in_quotes(to_string(address)));
    }
    if (!options.tls_ca.empty() && options.tls_insecure) {
        return failure(ErrorCode::invalid_argument,
                       "a TLS CA file is given, but insecure TLS would not use it; keep one");
    }
    ERR_clear_error();
    trust.context_ = {SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
    SSL_CTX* context = trust.context();
    if (context == nullptr) {
        return failure(ErrorCode::no_connection, "cannot set up TLS: {}", take_tls_reason());
    }
    if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION) {
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    }
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    if (!options.tls_insecure) {
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
        // The file may then hold the server's own certificate, whoever signed it.
        X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
        ECSD_TRY(load_authorities(context, options.tls_ca));
    }
    return trust;
}

}  // namespace ecsd::detail
