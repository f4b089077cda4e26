#pragma once

#include <string_view>

#include <microhttpd.h>

#include "http/guard.hpp"
#include "http/http_server.hpp"

// Requests and answers, to and from the forms that libmicrohttpd has for them.
namespace ecsd::http {

/// Empty if the request has none.
std::string_view header_of(MHD_Connection* connection, const char* name);

Credentials credentials_of(MHD_Connection* connection);

decltype(Request::parameters) parameters_of(MHD_Connection* connection);

/// Adds the headers of `response`, and those that every answer has, and lets go of `body`.
MHD_Result queue_answer(MHD_Connection* connection, const Response& response, MHD_Response* body);

}  // namespace ecsd::http
