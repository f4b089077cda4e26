#include "cpp/connection/tls_trust.hpp"

#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "cpp/system/system.hpp"
#include "wire/tls_dialling.hpp"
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
    auto context = make_dialling_context(!options.tls_insecure);
    ECSD_TRY(context);
    trust.context_ = std::move(*context);
    if (!options.tls_insecure) {
        ECSD_TRY(load_authorities(trust.context(), options.tls_ca));
    }
    return trust;
}

}  // namespace ecsd::detail
