#include "net/sockets/leader.hpp"

#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "wire/tls_dialling.hpp"
#include "wire/tls_reason.hpp"

namespace ecsd::net {

Result<Leader> Leader::at(Address address, std::string ca_file) {
    Leader leader{std::move(address)};
    if (!leader.address.tls && !ca_file.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "--follow-tls-ca is given, but {} would be reached in clear; write "
                       "tls:HOST:PORT, or leave that out",
                       in_quotes(to_string(leader.address)));
    }
    if (ca_file.empty()) {
        ca_file = environment_value("ECSD_TLS_CA");
    }
    if (!leader.address.tls) {
        leader.must_be_local = !ca_file.empty();
        return leader;
    }
    auto context = make_dialling_context(true);
    ECSD_TRY(context);
    leader.tls = std::move(*context);
    if (ca_file.empty()) {
        // A system that has none trusts nobody, and the handshake says so.
        SSL_CTX_set_default_verify_paths(leader.tls.get());
        ERR_clear_error();
    } else if (SSL_CTX_load_verify_locations(leader.tls.get(), ca_file.c_str(), nullptr) != 1) {
        return failure(ErrorCode::invalid_argument,
                       "cannot read PEM certificates from the TLS CA file {}: {}",
                       in_quotes(ca_file), take_tls_reason());
    }
    return leader;
}

}  // namespace ecsd::net
