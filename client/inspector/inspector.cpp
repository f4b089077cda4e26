#include "inspector/inspector.hpp"

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "http/http_limits.hpp"
#include "http/visitor.hpp"
#include "inspector/assets/assets.hpp"
#include "inspector/event_stream.hpp"
#include "inspector/handlers.hpp"
#include "inspector/messages.hpp"
#include "inspector/past/past_handlers.hpp"
#include "inspector/shared_client.hpp"

namespace ecsd::inspector {
namespace {

/// A request about the past holds a thread while it waits for a reader. With the streams, they
/// leave some threads for the present.
constexpr std::size_t max_past_requests = (http::worker_threads - http::max_streams) * 2 / 3;

using PastCount = std::atomic<std::size_t>;

Result<http::Response> ask_past(const Options& options, PastCount& under_way, PastHandler handler,
                                const http::Request& request) {
    const auto leave = [](PastCount* count) { --*count; };
    const std::unique_ptr<PastCount, decltype(leave)> place(&under_way, leave);
    if (++under_way > max_past_requests) {
        return failure(ErrorCode::limit_exceeded,
                       "this inspector already has {} requests about the past under way",
                       max_past_requests);
    }
    auto client = http::connect_as_visitor(options, request.token);
    if (!client) {
        return failure_to_connect(client.error());
    }
    ECSD_TRY(check_world(*client, request));
    auto json = handler(*client, request);
    ECSD_TRY(json);
    return json_response(*std::move(json));
}

http::Route route_of(const Asset& asset) {
    const auto handler = [asset](const http::Request&) {
        return http::Response{std::string(asset.content_type()), std::string(asset.content)};
    };
    return {.path = std::string(asset.path == "/index.html" ? "/" : asset.path),
            .handler = handler,
            .is_public = true};
}

}  // namespace

std::vector<http::Route> make_routes(Options options) {
    // The library would wait for the same world to come back. The page takes whichever is there.
    options.reconnect_timeout = {};
    const auto clients = std::make_shared<SharedClients>(options);

    std::vector<http::Route> routes;
    const auto add = [&](http::Method method, const char* path, Handler handler) {
        routes.push_back({method, path, [clients, handler](const http::Request& request) {
                              return clients->run(handler, request);
                          }});
    };
    add(http::Method::get, "/api/rows", read_rows);
    add(http::Method::get, "/api/download", download_rows);
    add(http::Method::get, "/api/entity", read_entity);
    add(http::Method::get, "/api/holders", read_holders);
    add(http::Method::get, "/api/despawn-preview", read_despawn_preview);
    add(http::Method::get, "/api/plot", read_plot);
    add(http::Method::post, "/api/links", read_links);
    add(http::Method::post, "/api/edit", edit_entity);
    add(http::Method::post, "/api/spawn", spawn_entity);
    const auto under_way = std::make_shared<PastCount>();
    const auto add_past = [&](http::Method method, const char* path, PastHandler handler) {
        routes.push_back({method, path, [options, under_way, handler](const auto& request) {
                              return response_of(ask_past(options, *under_way, handler, request));
                          }});
    };
    add_past(http::Method::get, "/api/history", read_history);
    add_past(http::Method::get, "/api/changes", read_changes);
    add_past(http::Method::get, "/api/series", read_series);
    add_past(http::Method::post, "/api/restore", restore_entity);
    const auto seeks = std::make_shared<SeekCount::element_type>();
    routes.push_back(
        {http::Method::post, "/api/seek", [clients, seeks](const http::Request& request) {
             auto answer = clients->run(seek_moment, request);
             ++*seeks;
             return answer;
         }});
    routes.push_back(
        {http::Method::get, "/api/events", [options, clients, seeks](const http::Request& request) {
             clients->renew(request.token);
             return stream_events(options, seeks, request);
         }});
    for (const Asset& asset : assets()) {
        routes.push_back(route_of(asset));
    }
    return routes;
}

}  // namespace ecsd::inspector
