#include <string>

#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/flags/site_flags.hpp"
#include "cli/remote_world.hpp"
#include "http/visitor.hpp"
#include "inspector/inspector.hpp"
#include "wire/token.hpp"

namespace ecsd::cli {
namespace {

/// Gives whether visitors need tokens. They bring their own, so the inspector may have none.
Result<bool> check_server(const Options& options) {
    const auto client = connect(options);
    if (client) {
        return !options.token.empty();
    }
    if (client.error().message.find(token_needed) == std::string::npos) {
        return client.error();
    }
    return true;
}

}  // namespace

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
    const auto needs_token = check_server(options);
    ECSD_TRY(needs_token);
    if (*needs_token) {
        http::require_tokens(*site, options);
    }
    site->routes = inspector::make_routes(options);
    return http::serve(*site, [&](const std::string& url) {
        output.line(url);
        output.flush();
    });
}

}  // namespace ecsd::cli
