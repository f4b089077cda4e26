#pragma once

#include <ecsd/client.hpp>

#include "cli/import/import_plan.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// The server says which name, key, bound or relation an import breaks, but only the plan knows the
/// line. It must still have its names, and the values of the components that have rules. If the
/// fault cannot be found, as when the world has changed since, this gives `refusal` back.
Error locate_refusal(const Error& refusal, const ImportPlan& plan, const Catalog& catalog,
                     Client& client);

}  // namespace ecsd::cli
