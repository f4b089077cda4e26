#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/flags/site_flags.hpp"
#include "cli/output/metrics_text.hpp"
#include "cli/remote_world.hpp"
#include "http/http_server.hpp"

namespace ecsd::cli {
namespace {

/// A connection for each scrape leaves nothing to restore when the server restarts.
Result<std::string> scrape(const Arguments& arguments) {
    auto client = connect_briefly(arguments);
    ECSD_TRY(client);
    const auto stats = client->stats();
    ECSD_TRY(stats);
    return metrics_text(client->server(), client->position().sequence, *stats);
}

/// Answers scrapes, from any thread, and says on standard error when their outcome changes.
class Exporter {
public:
    explicit Exporter(const Arguments& arguments) : arguments_(arguments) {}

    http::Response respond() {
        const auto text = scrape(arguments_);
        const auto fault = text ? std::nullopt : std::optional(text.error().code);
        if (const std::scoped_lock lock(mutex_); std::exchange(fault_, fault) != fault) {
            print_message(text ? "the server answers again" : text.error().message);
        }
        return {"text/plain; version=0.0.4; charset=utf-8",
                text ? *text : metrics_text_without_server()};
    }

private:
    const Arguments& arguments_;
    std::mutex mutex_;
    std::optional<ErrorCode> fault_;
};

Result<void> serve_metrics(const Arguments& arguments, Output& output) {
    auto site = site_of(arguments);
    ECSD_TRY(site);
    // A server that is down may yet start, but wrong settings do not mend themselves.
    if (const auto first = scrape(arguments);
        !first && (first.error().code == ErrorCode::invalid_argument ||
                   first.error().code == ErrorCode::access_denied)) {
        return first.error();
    }

    Exporter exporter(arguments);
    site->routes.push_back(
        {.path = "/metrics", .handler = [&](const http::Request&) { return exporter.respond(); }});
    return http::serve(*site, [&](const std::string& url) {
        output.line(url + "/metrics");
        output.flush();
    });
}

}  // namespace

Result<void> run_metrics(const Arguments& arguments, Output& output) {
    if (!arguments.listen.empty()) {
        return serve_metrics(arguments, output);
    }
    if (arguments.insecure) {
        return failure(ErrorCode::invalid_argument, "--insecure needs --listen");
    }
    const auto text = scrape(arguments);
    ECSD_TRY(text);
    output.write(*text);
    return {};
}

}  // namespace ecsd::cli
