#pragma once

#include <string>
#include <string_view>

#include <ecsd/client.hpp>

#include "http/http_server.hpp"
#include "inspector/handlers.hpp"

// Parts that several of the page's requests and answers have.
namespace ecsd::inspector {

/// Refuses a request whose parameter `world` is not the server's: its handles would mean other
/// entities.
Result<void> check_world(const Client& client, const http::Request& request);

bool has_feature(const Client& client, std::string_view feature);

/// The request's `entity`.
Result<Entity> handle_of(const http::Request& request);

/// The request's query. It refuses a name that no entity has, so that the daemon need not.
Result<Filter> filter_of(World world, const http::Request& request);

/// Narrows a filter. Ask about the filter itself first, so that an error has the column as typed.
Filter also(Filter filter, const std::string& condition);

http::Response json_response(std::string json);
http::Response response_of(Result<http::Response> answer);
/// Here `access_denied` is about the token itself, and not about one of its rights.
http::Response failure_to_connect(const Error& error);
std::string error_json(const Error& error);
std::string moment_json(const Moment& moment);

}  // namespace ecsd::inspector
