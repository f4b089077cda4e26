#pragma once

#include <cstdint>

#include "support/model/random/choices.hpp"
#include "support/watch_model/watch_wire.hpp"

namespace ecsd::test::watching {

/// There must be a component to choose. A few are wrong on purpose.
Watch random_watch(model::Choices choose, std::uint32_t id);

/// The same watch. If it is a filter's, it most often has other parameters. It must not list names.
Rewatch random_rewatch(model::Choices choose, Watch watch);

}  // namespace ecsd::test::watching
