#pragma once

#include <memory>
#include <string>

#include <openssl/types.h>

#include <ecsd/result.hpp>

// The calling end of TLS, for clients and for replicas.
namespace ecsd {

/// If it verifies servers, it has yet to be given authorities to trust.
Result<std::shared_ptr<SSL_CTX>> make_dialling_context(bool verifies);

/// The certificate must be for this name or IP address.
Result<void> expect_tls_host(SSL* ssl, std::string host);

/// Explains what `SSL_get_verify_result` has given.
Error certificate_error(long verdict, const std::string& host);

}  // namespace ecsd
