#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <ecsd/chunk.hpp>
#include <ecsd/component_key.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

namespace ecsd::detail {

using SharedComponent = std::shared_ptr<const Component>;

/// The server's descriptions that a connection has seen, and the C++ types that have been checked
/// against them.
///
/// A type's check may not see all of its layout. So the cache also remembers, for good, what each
/// type was first used for, and refuses it with `schema_changed` once that has another layout.
/// It does the same for bytes that come with nothing but a component's name.
class ComponentCache {
public:
    /// Asks the server about a name that is not here yet.
    using Fetch = std::function<Result<Component>(std::string_view name)>;

    Result<SharedComponent> resolve(const ComponentKey& key, const Fetch& fetch);

    /// For the C++ type of a field's values or a collection's elements.
    Result<void> check_part(const TypeInfo& ours, const Component& server, const Field& field);

    /// For bytes of no stated layout. They are taken to have the one that the program was last
    /// shown, or else the first that this connection saw.
    Result<void> check_bytes(const Component& server) const;

    /// For rows that are written back, which another client may have read.
    Result<void> check_rows(const RawColumn& column, const Component& server) const;

    void learn(std::span<const Component> descriptions);
    /// The program has been given these.
    void note_shown(std::span<const Component> descriptions);

    /// Matches a name as the server would. For when every description has been learned, and the
    /// server cannot be asked.
    Result<Component> match(std::string_view name) const;

    /// Forgets the descriptions.
    void clear();

private:
    using Use = std::pair<const TypeInfo*, std::string>;

    struct Known {
        SharedComponent first;
        SharedComponent shown;
    };

    Result<SharedComponent> find(const KeySource& source, const Fetch& fetch);
    Result<SharedComponent> find_name(std::string_view name, const Fetch& fetch);
    Result<void> check_type(const TypeInfo& ours, const SharedComponent& server);
    /// Makes a mismatch `schema_changed` if this client knew the component before a migration.
    Result<void> blame(const Component& server, Result<void> checked) const;

    FlatHashMap<std::string, SharedComponent> by_name_;
    FlatHashMap<const TypeInfo*, SharedComponent> by_type_;

    /// By full name.
    FlatHashMap<std::string, Known> known_;
    FlatHashMap<const TypeInfo*, SharedComponent> documents_in_use_;
    std::map<Use, Field> parts_in_use_;
};

}  // namespace ecsd::detail
