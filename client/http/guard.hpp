#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ecsd::http {

/// `localhost`, an address in 127.0.0.0/8, or `::1`.
bool is_loopback_name(std::string_view host);

/// The headers that say where a request comes from. Those that it lacks are empty.
struct Credentials {
    std::string host;
    std::string origin;
    std::string fetch_site;
    std::string fetch_mode;
    std::string authorization;
};

/// Empty if the request has none.
std::string bearer_token(const Credentials& given);

struct Refusal {
    int status;
    std::string reason;
};

/// Keeps out other websites, which can make a browser send requests to any address. Where no token
/// is needed, it keeps out other users.
struct Guard {
    bool on_loopback = true;
    bool needs_token = false;
    bool insecure = false;

    std::optional<Refusal> check_user(int socket) const;
    std::optional<Refusal> check(const Credentials& given, bool is_public) const;
};

}  // namespace ecsd::http
