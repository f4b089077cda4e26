#pragma once

#include <string>

#include "world/world.hpp"

namespace ecsd::world {

/// 32 hexadecimal digits that depend on a world's logical content and nothing else.
/// docs/reference/protocol.md defines the encoding, which never changes for content that it covers.
std::string state_hash(const World& world);

}  // namespace ecsd::world
