#pragma once

#include <cstdint>

#include "model_choices.hpp"
#include "watch_wire.hpp"

namespace ecsd::test::watching {

/// There must be a component to choose. A few are wrong on purpose.
Watch random_watch(model::Choices choose, std::uint32_t id);

}  // namespace ecsd::test::watching
