#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/component_key.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

namespace ecsd::detail {

using SharedComponent = std::shared_ptr<const Component>;

/// The server's descriptions that a connection has seen, and the C++ types that have been checked
/// against them.
class ComponentCache {
public:
    /// Asks the server about a name that is not here yet.
    using Fetch = std::function<Result<Component>(std::string_view name)>;

    Result<SharedComponent> resolve(const ComponentKey& key, const Fetch& fetch);

    void learn(std::span<const Component> descriptions);

    /// Matches a name as the server would. For when every description has been learned, and the
    /// server cannot be asked.
    Result<Component> match(std::string_view name) const;

    void clear();

private:
    Result<SharedComponent> find(std::string_view name, const Fetch& fetch);

    FlatHashMap<std::string, SharedComponent> by_name_;
    FlatHashMap<const TypeInfo*, SharedComponent> by_type_;
};

}  // namespace ecsd::detail
