#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <ecsd/client.hpp>
#include <ecsd/flat_hash_map.hpp>

#include "cli/import/import_plan.hpp"
#include "types/catalog.hpp"
#include "values/component_value.hpp"

// The server says which name, key, bound or relation a request breaks, but only the plan knows the
// line.
namespace ecsd::cli {

/// What a request does for each of a plan's entities.
struct Writes {
    /// The value that it stores, if any. Asked only about components that have rules.
    std::function<std::optional<ValueBytes>(std::uint32_t entity, const Component&)> value;
    std::function<bool(std::uint32_t entity)> gives_name;
    /// Whether it replaces this component of one of the world's entities or, for null, its name.
    std::function<bool(Entity, const Component*)> replaces;
};

/// The values that the rows of blocks are spawned with, their templates' included.
class SpawnedValues {
public:
    explicit SpawnedValues(const Catalog& catalog) : catalog_(catalog) {}

    std::optional<ValueBytes> find(const ImportPlan::Block& block, std::uint32_t row,
                                   const Component& component);

private:
    const Catalog& catalog_;
    FlatHashMap<const Component*, std::vector<OwnedValue>> templates_;
};

/// The first entity for which the server would now refuse the request with this code.
std::optional<Error> find_refusal(ErrorCode code, const Writes& writes, const ImportPlan& plan,
                                  const Catalog& catalog, Client& client);

/// For a request that spawns the whole plan, which must still have its names, and the values of the
/// components that have rules. If the fault cannot be found, as when the world has changed since,
/// this gives `refusal` back.
Error locate_refusal(const Error& refusal, const ImportPlan& plan, const Catalog& catalog,
                     Client& client);

}  // namespace ecsd::cli
