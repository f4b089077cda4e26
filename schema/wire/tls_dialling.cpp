#include "wire/tls_dialling.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "wire/tls_reason.hpp"

namespace ecsd {

Result<std::shared_ptr<SSL_CTX>> make_dialling_context(bool verifies) {
    ERR_clear_error();
    std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    if (!context) {
        return failure(ErrorCode::no_connection, "cannot set up TLS: {}", take_tls_reason());
    }
    if (SSL_CTX_get_min_proto_version(context.get()) < TLS1_2_VERSION) {
        SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
    }
    SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
    if (verifies) {
        SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
        // The file may then hold the server's own certificate, whoever signed it.
        X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.get()), X509_V_FLAG_PARTIAL_CHAIN);
    }
    return context;
}

Result<void> expect_tls_host(SSL* ssl, std::string host) {
    // An absolute name resolves with its last dot, and no certificate has that.
    if (host.size() > 1 && host.ends_with('.')) {
        host.pop_back();
    }
    X509_VERIFY_PARAM* expected = SSL_get0_param(ssl);
    X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    const bool named =
        X509_VERIFY_PARAM_set1_ip_asc(expected, host.c_str()) == 1 ||
        (X509_VERIFY_PARAM_set1_host(expected, host.data(), host.size()) == 1 &&
         SSL_ctrl(ssl, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, host.data()) == 1);
    if (!named) {
        return failure(ErrorCode::invalid_argument, "no certificate can be for {}",
                       in_quotes(host));
    }
    return {};
}

Error certificate_error(long verdict, const std::string& host) {
    const char* reason = X509_verify_cert_error_string(verdict);
    switch (verdict) {
        case X509_V_ERR_HOSTNAME_MISMATCH:
        case X509_V_ERR_IP_ADDRESS_MISMATCH:
            return failure(ErrorCode::no_connection,
                           "its certificate is not for {}; connect by a name that the certificate "
                           "lists, or add this one to its subjectAltName",
                           in_quotes(host));
        case X509_V_ERR_CERT_HAS_EXPIRED:
        case X509_V_ERR_CERT_NOT_YET_VALID:
            return failure(ErrorCode::no_connection,
                           "its certificate is out of date ({}); renew it, or correct this "
                           "machine's clock",
                           reason);
        case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
        case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
        case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
        case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
        case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
        case X509_V_ERR_CERT_SIGNATURE_FAILURE:
            return failure(ErrorCode::no_connection,
                           "its certificate is not from a trusted authority ({}); give the "
                           "authority's certificate as the TLS CA file, or in ECSD_TLS_CA",
                           reason);
        default:
            return failure(ErrorCode::no_connection, "its certificate is not valid: {}", reason);
    }
}

}  // namespace ecsd
