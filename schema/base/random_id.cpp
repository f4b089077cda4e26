#include "base/random_id.hpp"

#include <random>

namespace ecsd {

Id random_id() {
    std::random_device device;
    std::uniform_int_distribution<std::uint64_t> bits;
    return {bits(device), bits(device)};
}

}  // namespace ecsd
