#include "cli/flags/site_flags.hpp"

#include <string>
#include <utility>

#include "base/failure.hpp"
#include "wire/address.hpp"

namespace ecsd::cli {

Result<http::Site> site_of(const Arguments& arguments) {
    http::Site site{.insecure = arguments.insecure};
    for (const std::string& text : arguments.listen) {
        auto address = parse_address(text);
        if (!address) {
            return at_place("--listen", address.error());
        }
        site.addresses.push_back(*std::move(address));
    }
    return site;
}

}  // namespace ecsd::cli
