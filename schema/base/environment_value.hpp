#pragma once

#include <cstdlib>
#include <string>

namespace ecsd {

/// Empty if the variable is not set: to ecsd's programs, the two mean the same.
inline std::string environment_value(const std::string& name) {
    const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe)
    return value != nullptr ? value : "";
}

}  // namespace ecsd
