#pragma once

#include <cstdint>

#include "support/model/model_choices.hpp"
#include "support/watch_model/watch_wire.hpp"

namespace ecsd::test::watching {

/// There must be a component to choose. A few are wrong on purpose.
Watch random_watch(model::Choices choose, std::uint32_t id);

}  // namespace ecsd::test::watching
