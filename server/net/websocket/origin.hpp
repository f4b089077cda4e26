#pragma once

#include <set>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd::net {

/// The web pages that may connect, each as `parse_origin` gives it.
using Origins = std::set<std::string>;

/// The one spelling of a web page's origin: `https://example.com`, in lower case, with no slash
/// after it and no default port. Refuses whatever would stand for more than one site.
Result<std::string> parse_origin(std::string_view url);

}  // namespace ecsd::net
