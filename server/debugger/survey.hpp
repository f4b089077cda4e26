#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "debugger/excerpt.hpp"
#include "debugger/scratch_world.hpp"

namespace ecsd::debugger {

/// All that a component's name has meant, with what those were before a migration and are after.
struct Lineage {
    /// The full name of its first meaning.
    std::string name;
    std::set<ComponentId> ids;
    /// If one field was asked for: its path, and what it is in each of those that has it.
    std::string path{};
    std::map<ComponentId, Field> fields{};
};

/// Looks ahead from an excerpt's start to the journal's end, without replaying, to learn what the
/// user's words mean. A component or an entity may appear only late in history. Its catalogs
/// have only what the excerpt's token may see.
class Survey {
public:
    /// `entities` are the handles and names that will be asked about. The excerpt's player must
    /// still be at its start for all but `with_later_definitions`.
    Survey(const Excerpt& excerpt, const std::vector<std::string>& entities);
    Survey(const Excerpt& excerpt, const std::optional<std::string>& entity)
        : Survey(excerpt, entity ? std::vector{*entity} : std::vector<std::string>{}) {}

    const PastSight& sight() const { return excerpt_.sight(); }

    /// Visits the catalog as it is before each migration, and at the end.
    void for_each_catalog(const std::function<void(const Catalog&)>& visit) const;

    /// The catalog of some moment, and all that is defined later and does not clash with it.
    Catalog with_later_definitions(const Catalog& catalog) const;

    /// Whether a component's name may go on with the path of a field.
    enum class Fields : std::uint8_t { refused, allowed };

    /// Nothing if there is no name.
    Result<std::optional<Lineage>> lineage(const std::optional<std::string>& name,
                                           Fields fields = Fields::refused) const;

    /// The entity with a handle, or all that hold a name at some time. One that cannot be found is
    /// an error, except a handle that had gone before the start: that gives a warning and nothing.
    Result<std::set<Entity>> entities(const std::string& text) const;

private:
    Result<void> note(const records::Operation& operation, ScratchWorld& schema);
    void follow_migrations(Lineage& lineage) const;
    Error not_found(std::string_view text, const Error& if_all_was_seen) const;

    const Excerpt& excerpt_;
    /// Each `Define` and `Redefine`, in order. Those kinds own all that they hold.
    std::vector<records::Operation> schema_changes_;
    std::map<std::string, std::set<Entity>, std::less<>> holders_;
    /// Whether each was seen alive.
    std::map<Entity, bool> handles_;
    /// Why the look ahead stopped short.
    std::optional<Error> damage_;
};

/// The entity that has a name now, or null.
Entity holder_of(const world::World& world, std::string_view name);

/// Warns if the excerpt was cut, unless `entity` is a handle that is younger than the cut.
void warn_if_cut(const Excerpt& excerpt, const std::optional<std::string>& entity);

}  // namespace ecsd::debugger
