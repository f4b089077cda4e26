#pragma once

#include <string>

#include <ecsd/client.hpp>

namespace ecsd::cli {

std::string log_line_json(const LogLine& line);

}  // namespace ecsd::cli
