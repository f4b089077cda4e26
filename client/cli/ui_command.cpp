#include <string>
#include <utility>

#include "commands.hpp"
#include "failure.hpp"
#include "inspector.hpp"
#include "remote_world.hpp"

namespace ecsd::cli {

Result<void> run_ui(const Arguments& arguments, Output& output) {
    const auto address =
        parse_address(arguments.listen.empty() ? "127.0.0.1:7341" : arguments.listen);
    ECSD_TRY(address);
    auto options = client_options(arguments);
    if (arguments.client_name.empty()) {
        options.name = "inspector";
    }
    auto routes = inspector::make_routes(options);
    ECSD_TRY(routes);
    return http::serve({*address, arguments.token, *std::move(routes)},
                       [&](const std::string& url) {
                           output.line(url);
                           output.flush();
                       });
}

}  // namespace ecsd::cli
