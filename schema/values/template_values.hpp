#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/recipe.hpp>
#include <ecsd/result.hpp>

#include "types/catalog.hpp"
#include "values/component_value.hpp"

namespace ecsd {

/// Works out what templates give, each once. The catalog must not change while it lasts.
class TemplateResolver {
public:
    /// What all the templates that one resolver visits may come to.
    static constexpr std::size_t max_work_bytes = std::size_t{1} << 30U;

    explicit TemplateResolver(const Catalog& catalog) : catalog_(catalog) {}

    /// As `template_values`.
    Result<std::vector<OwnedValue>> values_of(const Component& recipe);

    /// The bytes that it has gone through.
    std::size_t work() const { return work_; }

private:
    /// The templates that gave a value. There are several where bases agree on it.
    using Givers = std::set<std::string_view>;

    struct Part {
        OwnedValue value;
        /// For each byte of a struct, or once for any other kind: who gave it, or null.
        std::vector<const Givers*> givers;
    };

    struct Resolved {
        std::map<ComponentId, Part> parts;
        /// The ids of the templates that it extends, directly or not.
        BitSet ancestors;
        std::size_t height = 1;
    };

    Result<const Resolved*> resolve(const Component& recipe);
    /// It gives `resolved` its ancestors and its height.
    Result<std::vector<const Resolved*>> resolve_bases(Resolved& resolved, const Component& recipe);
    Result<const Component*> find_exactly(const Component& recipe, const std::string& name) const;
    Result<Part*> part_for(Resolved& resolved, const Component& component);
    Result<void> add_member(Resolved& resolved, const Component& recipe,
                            const TemplateMember& member);
    Result<void> inherit(Resolved& resolved, const Component& recipe,
                         const std::vector<const Resolved*>& bases, ComponentId id);
    bool overrides(const Givers* later, std::string_view giver) const;

    const Catalog& catalog_;
    std::map<const Component*, Resolved> resolved_;
    std::set<Givers> giver_sets_;
    /// The templates that are being resolved, outermost first.
    std::vector<const Component*> path_;
    std::size_t work_ = 0;
};

/// The components that a template gives a new entity, in the order of their ids, with the whole
/// values that it and its bases make. Refuses, by name, a missing base or component, a value that
/// does not fit, a circle, and bases that disagree on a value that the template leaves to them.
inline Result<std::vector<OwnedValue>> template_values(const Catalog& catalog,
                                                       const Component& recipe) {
    return TemplateResolver(catalog).values_of(recipe);
}

}  // namespace ecsd
