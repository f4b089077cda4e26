#include <fmt/format.h>

#include <ecsd/position.hpp>

namespace ecsd {

std::string to_string(Id id) {
    return fmt::format("{:016x}{:016x}", id.high, id.low);
}

}  // namespace ecsd
