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
#include "http/visitor.hpp"
#include "notation/stats_json.hpp"

namespace ecsd::cli {
namespace {

/// A connection for each scrape leaves nothing to restore when the server restarts.
Result<std::string> scrape(Result<Client> client) {
    ECSD_TRY(client);
    const auto stats = client->stats();
    ECSD_TRY(stats);
    return metrics_text(client->server(), sequence_of(*client, *stats), *stats);
}

/// Answers scrapes, from any thread, and says on standard error when their outcome changes.
class Exporter {
public:
    explicit Exporter(const Options& options) : options_(options) {}

    http::Response respond(const http::Request& request) {
        auto client = http::connect_as_visitor(options_, request.token);
        if (!client && client.error().code == ErrorCode::access_denied && !request.token.empty()) {
            return http::unauthorized(client.error());
        }
        const auto text = scrape(std::move(client));
        if (!text && text.error().code == ErrorCode::access_denied && !request.token.empty()) {
            return {.body = text.error().message + '\n', .status = 403};
        }
        const auto fault = text ? std::nullopt : std::optional(text.error().code);
        if (const std::scoped_lock lock(mutex_); std::exchange(fault_, fault) != fault) {
            print_message(text ? "the server answers again" : text.error().message);
        }
        return {"text/plain; version=0.0.4; charset=utf-8",
                text ? *text : metrics_text_without_server()};
    }

private:
    const Options& options_;
    std::mutex mutex_;
    std::optional<ErrorCode> fault_;
};

Result<void> serve_metrics(const Arguments& arguments, Output& output) {
    auto site = site_of(arguments);
    ECSD_TRY(site);
    const auto options = for_one_member(brief_options(arguments));
    // A server that is down may yet start, but wrong settings do not mend themselves.
    if (const auto first = scrape(connect(options));
        !first && (first.error().code == ErrorCode::invalid_argument ||
                   first.error().code == ErrorCode::access_denied)) {
        return first.error();
    }

    if (!options.token.empty()) {
        http::require_tokens(*site, options);
    }
    Exporter exporter(options);
    site->routes.push_back({.path = "/metrics", .handler = [&](const auto& request) {
                                return exporter.respond(request);
                            }});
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
    const auto text = scrape(connect(for_one_member(brief_options(arguments))));
    ECSD_TRY(text);
    output.write(*text);
    return {};
}

}  // namespace ecsd::cli
