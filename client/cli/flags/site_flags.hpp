#pragma once

#include <ecsd/result.hpp>

#include "cli/flags/arguments.hpp"
#include "http/http_server.hpp"

namespace ecsd::cli {

/// Where `ui` or `metrics` is to listen, and whom it admits. It has no routes yet.
Result<http::Site> site_of(const Arguments& arguments);

}  // namespace ecsd::cli
