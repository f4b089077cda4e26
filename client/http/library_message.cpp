#include "http/library_message.hpp"

#include <array>
#include <cstddef>
#include <string>
#include <utility>

namespace ecsd::http {
namespace {

constexpr auto common_headers = std::to_array<std::pair<const char*, const char*>>({
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
    // The body of a refused request is left unread. On a connection that went on, it would be
    // taken for the next request, with whatever headers its sender liked.
    {"Connection", "close"},
});

}  // namespace

std::string_view header_of(MHD_Connection* connection, const char* name) {
    const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value == nullptr ? "" : value;
}

Credentials credentials_of(MHD_Connection* connection) {
    const auto header = [&](const char* name) { return std::string(header_of(connection, name)); };
    return {header("Host"), header("Origin"), header("Sec-Fetch-Site"), header("Sec-Fetch-Mode"),
            header("Authorization")};
}

decltype(Request::parameters) parameters_of(MHD_Connection* connection) {
    using Parameters = decltype(Request::parameters);
    const auto add = [](void* into, MHD_ValueKind, const char* name, std::size_t name_size,
                        const char* value, std::size_t value_size) noexcept {
        static_cast<Parameters*>(into)->emplace(std::string_view(name, name_size),
                                                std::string_view(value, value_size));
        return MHD_YES;
    };
    Parameters parameters;
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add, &parameters);
    return parameters;
}

MHD_Result queue_answer(MHD_Connection* connection, const Response& response, MHD_Response* body) {
    if (body == nullptr) {
        return MHD_NO;
    }
    bool complete = true;
    const auto add = [&](const char* name, const char* value) {
        complete = complete && MHD_add_response_header(body, name, value) == MHD_YES;
    };
    for (const auto& [name, value] : common_headers) {
        add(name, value);
    }
    add("Content-Type", response.content_type.c_str());
    if (response.status == MHD_HTTP_UNAUTHORIZED) {
        add("WWW-Authenticate", "Bearer");
    }
    if (response.stream) {
        // Asks a proxy to pass each part on at once.
        add("X-Accel-Buffering", "no");
    }
    const MHD_Result queued =
        complete ? MHD_queue_response(connection, response.status, body) : MHD_NO;
    MHD_destroy_response(body);
    return queued;
}

}  // namespace ecsd::http
