#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ecsd/bit_set.hpp>

#include "migration/conversion.hpp"
#include "types/catalog.hpp"

namespace ecsd {

/// What it takes to bring a catalog in line with some definitions. It knows nothing of entities.
struct MigrationPlan {
    struct Step {
        /// In the catalog that was planned for.
        const Component* from;
        /// Null if the component goes.
        std::optional<Component> to;
        std::optional<Conversion> conversion;

        /// Whether stored values, or the layout that clients hold, do not survive it.
        bool disturbs() const { return !to || to->id != from->id; }
    };

    /// What a template loses because one of its components changes.
    struct TemplateLoss {
        std::string name;
        /// The component, by its name after the migration.
        std::string component;
        /// The first thing lost, as in `hp: 300 does not fit a byte`.
        std::string loss;
    };

    /// For what is defined already, in the order of the ids.
    std::vector<Step> steps;
    /// The places of the given components that are new.
    std::vector<std::size_t> added;
    /// After the steps.
    std::size_t id_bound = 0;
    std::vector<TemplateLoss> template_losses{};

    /// Components that were not given follow the types that they share with those that were, and
    /// templates follow their components. The given templates' values must be normalised.
    static Result<MigrationPlan> make(const Catalog& catalog, std::span<const Component> given,
                                      std::span<const Component* const> undefined);

    /// A copy of the catalog that was planned for, after the steps and without what is added.
    Result<Catalog> applied_to(const Catalog& catalog) const;

    /// Refuses a plan that disturbs or drops an attribute, with the differences, as a Define does.
    Result<void> check_undisturbing() const;
};

/// A copy of a catalog without the `replaced` ids and with the `successors`, which have their ids.
/// Every id below `id_bound` counts as used.
Result<Catalog> with_successors(const Catalog& old, const BitSet& replaced,
                                std::vector<const Component*> successors, std::size_t id_bound);

}  // namespace ecsd
