#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/parameter.hpp>

#include "commands/context.hpp"
#include "commands/replies/selection.hpp"
#include "query/filter.hpp"
#include "watch/aspect.hpp"

namespace ecsd::watch {

/// A subject in terms of the components that a world has now.
struct View {
    query::Filter filter;
    commands::Selection selection;
    /// What can alter the matches or their rows, in ascending order. With `selection.others`, so
    /// can every other component.
    std::vector<Aspect> aspects;
    /// Those of them that the condition reads of other entities. A change to one of these can make
    /// any entity enter or leave.
    std::vector<Aspect> far_aspects;
    /// The ids of `selection.components`.
    BitSet selected;
    /// How many of the subject's components it leaves out, since they are not defined.
    std::size_t undefined_count = 0;

    bool shows(ComponentId component) const noexcept {
        return selection.others || selected.test(index_of(component));
    }
    bool shows(Aspect aspect) const noexcept;
};

/// What a watch is about. It names its components, so it outlives their ids.
struct Subject {
    struct Range {
        std::string component;
        std::int64_t first;
        std::int64_t count;

        friend bool operator==(const Range&, const Range&) = default;
    };

    using Names = std::vector<std::string>;

    Names all_of;
    Names none_of;
    std::string condition;
    Parameters parameters;
    /// The entities that the condition names, as they were found at the start.
    std::map<std::string, Entity, std::less<>> named;
    /// In ascending order. Only these can match.
    std::optional<std::vector<Entity>> listed;
    /// What the list was asked for by, if that was names.
    Names listed_names;

    Names required;
    Names optional;
    std::vector<Range> ranges;
    bool others = false;
    bool names = false;
    bool ttls = false;
    bool last_values = false;

    /// Checks all of the command's target and selection, and reports the skipped.
    static Result<Subject> read(commands::Context& context, const wire::Watch& command);

    /// Fails if a component that matches must have is not defined, or the condition no longer
    /// parses. Any other that is not defined is left out.
    Result<View> view_of(const world::World& world) const;
    std::size_t undefined_count(const Catalog& catalog) const;

    bool names_entities() const noexcept { return !named.empty() || !listed_names.empty(); }
    /// Whether both use the same words, and the names in them were those of different entities.
    bool is_namesake_of(const Subject& other) const noexcept;

    void rename(const std::map<std::string, std::string>& new_names);

    friend bool operator==(const Subject&, const Subject&) = default;
};

}  // namespace ecsd::watch
