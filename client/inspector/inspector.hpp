#pragma once

#include <vector>

#include <ecsd/options.hpp>

#include "http/http_server.hpp"

namespace ecsd::inspector {

/// The page, and the requests that it makes. The routes connect as often as they need to, each time
/// with the token of the request.
std::vector<http::Route> make_routes(Options options);

}  // namespace ecsd::inspector
