#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "wire/address.hpp"

namespace ecsd::http {

struct Request {
    /// From the query string. Of a name that is repeated, the first.
    std::map<std::string, std::string, std::less<>> parameters;
    std::string_view body;
    /// The visitor's. Empty if the site needs none.
    std::string token{};
    /// For a handler that takes long: whether the sender has hung up, or the server is stopping.
    std::function<bool()> is_abandoned = [] { return false; };

    /// Empty if it was not given.
    std::string_view operator[](std::string_view name) const {
        const auto found = parameters.find(name);
        return found == parameters.end() ? std::string_view{} : found->second;
    }
};

/// Sends part of a streamed body. False once the reader has gone or the server is stopping.
using Send = std::function<bool(std::string_view)>;

struct Response {
    std::string content_type = "text/plain; charset=utf-8";
    std::string body{};
    int status = 200;
    /// If set, it makes the body. It should send something every second or so, and return when
    /// that fails. Past `max_streams` the answer is 503, and it is not called.
    std::function<void(const Send&)> stream{};
};

enum class Method : std::uint8_t { get, post };

struct Route {
    Method method = Method::get;
    /// Matched exactly.
    std::string path;
    /// Called on several threads at once. That of a public route must not wait for anything.
    std::function<Response(const Request&)> handler;
    /// It tells nothing of the world, and so needs no token.
    bool is_public = false;
};

struct Site {
    /// Each is `HOST:PORT`; port 0 picks a free one.
    std::vector<Address> addresses;
    /// If it is set, requests must bring a token that it accepts, as `Authorization: Bearer`. See
    /// token_gate.hpp. Otherwise the addresses must be on loopback, and only this process's user
    /// and root are admitted.
    std::function<Result<void>(const std::string&)> check_token;
    /// It needs no check, until a handler answers it with status 401.
    std::string trusted_token;
    /// If no token is needed, admits everyone, on any address.
    bool insecure = false;
    std::vector<Route> routes;
};

/// Serves until SIGINT or SIGTERM, behind the checks of guard.hpp and within http_limits.hpp. For
/// each address, `on_listening` gets a URL such as `http://127.0.0.1:7341`, once all are open.
Result<void> serve(const Site& site, const std::function<void(const std::string&)>& on_listening);

}  // namespace ecsd::http
