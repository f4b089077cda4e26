#pragma once

#include <string>

#include <ecsd/restoration.hpp>

namespace ecsd::cli {

std::string restoration_json(const Restoration& restoration);

}  // namespace ecsd::cli
