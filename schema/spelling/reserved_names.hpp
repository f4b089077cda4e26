#pragma once

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// Refuses a component that is, or holds, a type in the namespaces that later releases may fill.
/// It is for what users define: a stored or received description may have such a name.
Result<void> check_unreserved(const Component& component);

}  // namespace ecsd
