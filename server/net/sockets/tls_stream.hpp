#pragma once

#include <memory>

#include "net/sockets/stream.hpp"
#include "net/sockets/tls_identity.hpp"

namespace ecsd::net {

/// The server's end of TLS. A client that does not begin with TLS can be refused in clear.
std::unique_ptr<Stream> make_tls_stream(Socket socket, const TlsIdentity& identity);

}  // namespace ecsd::net
