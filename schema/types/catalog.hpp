#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

#include "types/component_index.hpp"
#include "types/named_type.hpp"
#include "types/rules.hpp"

namespace ecsd {

/// A world's components and templates, by id and by name. The server keeps one, and a client can
/// rebuild it by adopting the server's descriptions in the order of their ids.
///
/// No id is used twice: a migration gives each component that it converts a new one, and leaves a
/// gap. A `Component` never moves, so pointers last until `undo_define` removes it.
class Catalog {
public:
    struct Definition {
        const Component* component;
        /// False if the same definition was there already.
        bool added;
    };

    /// Checks a description and gives it its id, revision and short name. Refuses one that
    /// changes a component, or a type that another component uses. What a template refers to is
    /// not looked up: see `template_values`. Hints are not kept.
    Result<Definition> define(Component component);

    /// Whether a checked description changes no component, and no type that one uses.
    bool agrees_with(const Component& component) const;

    /// Adds a description that has all three already. Its id is at least `id_bound()`.
    Result<const Component*> adopt(Component component);

    /// Removes the component that was added last. Never allocates.
    void undo_define() noexcept;

    /// Leaves a gap, so that the next id is at least this.
    void skip_to(std::size_t id);

    std::size_t size() const { return size_; }
    /// Above every id that has been used.
    std::size_t id_bound() const { return entries_.size(); }

    /// Changes whenever a component comes or goes. Only empty catalogs have the same one.
    std::uint64_t edition() const { return edition_; }

    bool contains(ComponentId id) const {
        return index_of(id) < id_bound() && entries_[index_of(id)] != nullptr;
    }

    /// Whether entities can have it: it is defined, and not a template.
    bool stores(ComponentId id) const { return contains(id) && !(*this)[id].recipe; }

    /// The catalog must contain it.
    const Component& operator[](ComponentId id) const { return entries_[index_of(id)]->component; }

    const Rules& rules(ComponentId id) const { return entries_[index_of(id)]->rules; }

    /// Whether the journal takes its values only once an interval. The catalog must contain it.
    bool is_sampled(ComponentId id) const { return rules(id).sample_interval.count() != 0; }

    /// Those that have any rules, in the order of their ids.
    std::span<const ComponentId> ruled() const { return ruled_; }

    /// In the order of their ids.
    std::vector<const Component*> all() const;

    /// By full or short name; letter case matters only where it tells two components apart. The
    /// error suggests a near name.
    Result<const Component*> find(std::string_view name) const;

    /// As `find`, but null in place of an error, and so cheap when there is no such component.
    const Component* try_find(std::string_view name) const;

    /// A struct, enum, table or union that some component uses, by its full name. Null if none
    /// does.
    const NamedType* find_type(std::string_view name) const { return types_.find(name); }

private:
    struct Entry {
        Component component;
        std::size_t previous_bound;
        Rules rules;
        /// The keys that this component added to each map.
        std::vector<std::string> names;
        std::vector<std::string> folded_names;
        std::vector<std::string> type_names;
    };

    /// The first component with a name in any letter case, and the second if there is one.
    struct FoldedName {
        const Component* first = nullptr;
        const Component* second = nullptr;
    };

    Result<void> check_types(const Component& component) const;
    Result<const Component*> add(Component component);
    void index(Entry& entry);

    std::vector<std::unique_ptr<Entry>> entries_;
    std::vector<ComponentId> ruled_;
    std::size_t size_ = 0;
    std::uint64_t edition_ = 0;
    FlatHashMap<std::string, const Component*> by_name_;
    FlatHashMap<std::string, FoldedName> by_folded_name_;
    FlatHashMap<std::string, NamedType> types_;
};

}  // namespace ecsd
