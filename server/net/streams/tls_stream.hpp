#pragma once

#include <memory>

#include "net/streams/stream.hpp"
#include "net/streams/tls_identity.hpp"

namespace ecsd::net {

/// The server's end of TLS. A client that does not begin with TLS can be refused in clear.
std::unique_ptr<Stream> make_tls_stream(Socket socket, const TlsIdentity& identity);

}  // namespace ecsd::net
