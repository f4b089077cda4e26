#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// A world's components, by id and by name. The server keeps one, and a client can rebuild it by
/// defining the server's descriptions in the order of their ids.
///
/// A `Component` never moves, so pointers last until `undo_define` removes it.
class Catalog {
public:
    struct Definition {
        const Component* component;
        /// False if the same definition was there already.
        bool added;
    };

    /// Checks a description and gives it its id, revision and short name. Refuses one that
    /// changes a component, or a struct or enum that another component uses.
    Result<Definition> define(Component component);

    /// Removes the newest component. Never allocates.
    void undo_define() noexcept;

    std::size_t size() const { return entries_.size(); }

    const Component& operator[](ComponentId id) const {
        return entries_[static_cast<std::size_t>(id)]->component;
    }

    /// By full or short name; letter case matters only where it tells two components apart. The
    /// error suggests a near name.
    Result<const Component*> find(std::string_view name) const;

    /// As `find`, but null in place of an error, and so cheap when there is no such component.
    const Component* try_find(std::string_view name) const;

private:
    /// Exactly one of the two is set, or neither for a tag.
    struct NamedType {
        const StructType* structure = nullptr;
        const EnumType* enumeration = nullptr;
    };

    struct Entry {
        Component component;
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
    void index(Entry& entry);

    std::vector<std::unique_ptr<Entry>> entries_;
    FlatHashMap<std::string, const Component*> by_name_;
    FlatHashMap<std::string, FoldedName> by_folded_name_;
    FlatHashMap<std::string, NamedType> types_;
};

}  // namespace ecsd
