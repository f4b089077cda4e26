#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "excerpt.hpp"

namespace ecsd::inspect {

Catalog copy_of(const Catalog& catalog);

/// Looks ahead from an excerpt's start to the journal's end, without replaying, to learn what the
/// user's words mean. A component or an entity may appear only late in history.
class Survey {
public:
    /// `entities` are the handles and names that will be asked about. The excerpt's player must
    /// still be at its start when they are.
    Survey(const Excerpt& excerpt, const std::vector<std::string>& entities);

    /// Every component. An id means the same throughout a journal.
    const Catalog& catalog() const noexcept { return catalog_; }

    Result<const Component*> component(std::string_view name) const;

    /// The entity with a handle, or all that hold a name at some time. One that cannot be found is
    /// an error, except a handle that had gone before the start: that gives a warning and nothing.
    Result<std::set<Entity>> entities(const std::string& text) const;

private:
    Result<void> note(const commands::Operation& operation);
    Error not_found(std::string_view text, const Error& if_all_was_seen) const;

    const Excerpt& excerpt_;
    Catalog catalog_;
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

}  // namespace ecsd::inspect
