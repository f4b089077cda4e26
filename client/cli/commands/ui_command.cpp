#include <string>
#include <utility>

#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/flags/site_flags.hpp"
#include "cli/remote_world.hpp"
#include "inspector/inspector.hpp"

namespace ecsd::cli {

Result<void> run_ui(const Arguments& arguments, Output& output) {
    auto site = site_of(arguments);
    ECSD_TRY(site);
    if (site->addresses.empty()) {
        site->addresses.push_back({"127.0.0.1", 7341});
    }
    auto options = client_options(arguments);
    if (arguments.client_name.empty()) {
        options.name = "inspector";
    }
    auto routes = inspector::make_routes(options);
    ECSD_TRY(routes);
    site->routes = *std::move(routes);
    return http::serve(*site, [&](const std::string& url) {
        output.line(url);
        output.flush();
    });
}

}  // namespace ecsd::cli
