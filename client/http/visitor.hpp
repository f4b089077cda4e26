#pragma once

#include <string>

#include <ecsd/client.hpp>

#include "http/http_server.hpp"

namespace ecsd::http {

/// Connects to the daemon with a visitor's token in the place of the program's own, so the daemon
/// decides what they may see and do. It fails with `access_denied` if the token is wrong.
///
/// A daemon with no tokens takes any, so then only the program's own will do.
Result<Client> connect_as_visitor(Options own, const std::string& token);

/// Has the site ask each request for a token that `connect_as_visitor` accepts.
void require_tokens(Site& site, const Options& own);

/// The answer to a visitor whose token has been refused. The site then stops trusting it.
Response unauthorized(const Error& refusal);

}  // namespace ecsd::http
