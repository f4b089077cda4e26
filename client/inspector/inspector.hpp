#pragma once

#include <vector>

#include <ecsd/options.hpp>
#include <ecsd/result.hpp>

#include "http/http_server.hpp"

namespace ecsd::inspector {

/// The page, and the requests that it makes. Fails if the server cannot be reached now; later the
/// routes connect again as often as they need to.
Result<std::vector<http::Route>> make_routes(Options options);

}  // namespace ecsd::inspector
