#include <variant>

#include "base/failure.hpp"
#include "records/extents.hpp"
#include "records/formulas/expression_check.hpp"
#include "records/operation.hpp"
#include "spelling/entity_name.hpp"

namespace ecsd::records {
namespace {

Result<void> check_stored(const Catalog& catalog, ComponentId id) {
    if (!catalog.stores(id)) {
        return failure(ErrorCode::damaged, "it uses component {}, which is not defined",
                       index_of(id));
    }
    return {};
}

/// `stride` is the size that a part of a collection may have.
Result<void> check_part(const Component& component, const world::Values& part, std::size_t count,
                        std::uint32_t stride = 0) {
    const bool has_form = component.is_variable()
                              ? (part.size == 0 || (part.size == stride && part.offsets.empty())) &&
                                    check_extents(component, part, count)
                              : part.offsets.empty() && part.capacities.empty();
    if (!has_form) {
        return failure(ErrorCode::damaged, "its bytes do not fit {}", component.name);
    }
    if (component.is_variable()) {
        return {};
    }
    if (std::uint64_t{part.offset} + part.size > component.size() ||
        part.data.size() != part.size * (part.uniform ? 1 : count)) {
        return failure(ErrorCode::damaged, "it writes outside {}", component.name);
    }
    if (part.size == 0 && component.size() > 0) {
        return failure(ErrorCode::damaged, "it writes nothing to {}", component.name);
    }
    return {};
}

Result<void> check_values(const Catalog& catalog, std::span<const world::Values> values,
                          std::size_t count) {
    for (const auto& part : values) {
        ECSD_TRY(check_stored(catalog, part.component));
        ECSD_TRY(check_part(catalog[part.component], part, count));
    }
    return {};
}

/// Whether the edit is of a known kind, and has the elements that the kind takes.
bool has_its_elements(const world::Edit& edit, std::size_t count, std::uint32_t element_bytes) {
    using enum world::Edit::Kind;
    switch (edit.kind) {
        case push:
        case pop_oldest:
        case pop_newest:
        case trim:
        case erase_at:
            return true;
        case set_at:
        case erase_value:
        case insert:
            for (std::size_t i = 0; i < count; ++i) {
                if (edit.elements[i].size() != element_bytes) {
                    return false;
                }
            }
            return true;
    }
    return false;
}

Result<void> check_assignments(const Catalog& catalog, const Assignments& assignments) {
    if (!are_sound_assignments(assignments.trees, catalog)) {
        return failure(ErrorCode::damaged,
                       "its assignments do not fit the components that are defined");
    }
    return {};
}

struct Checker {
    const Catalog& catalog;

    // The transaction checks a change of the schema as it makes it.
    Result<void> operator()(const Define& /*define*/) const { return {}; }
    Result<void> operator()(const Redefine& /*redefine*/) const { return {}; }

    Result<void> operator()(const Spawn& spawn) const {
        return check_values(catalog, spawn.values, spawn.entities.size());
    }

    Result<void> operator()(const Set& set) const {
        return check_values(catalog, set.values, set.entities.size());
    }

    Result<void> operator()(const Remove& remove) const {
        for (const auto component : remove.components) {
            ECSD_TRY(check_stored(catalog, component));
        }
        return {};
    }

    Result<void> operator()(const Despawn& despawn) const {
        switch (despawn.cause) {
            case world::DespawnCause::request:
            case world::DespawnCause::expiry:
            case world::DespawnCause::cascade:
                if (despawn.causes.empty() == (despawn.cause == world::DespawnCause::cascade)) {
                    return failure(ErrorCode::damaged, "its despawn does not fit its causes");
                }
                return {};
        }
        return failure(ErrorCode::damaged, "its despawn has the unknown cause {}",
                       static_cast<unsigned>(despawn.cause));
    }

    Result<void> operator()(const Rename& rename) const {
        for (const auto name : rename.names) {
            if (const auto checked = name.empty() ? Result<void>{} : check_entity_name(name);
                !checked) {
                return Error{ErrorCode::damaged, checked.error().message};
            }
        }
        return {};
    }

    Result<void> operator()(const Edit& operation) const {
        const auto& edit = operation.edit;
        const auto count = operation.entities.size();
        ECSD_TRY(check_stored(catalog, edit.elements.component));
        const Component& component = catalog[edit.elements.component];
        ECSD_TRY(check_part(component, edit.elements, count, component.element.size()));
        if (component.kind != ComponentKind::collection || !edit.numbers.fits(count) ||
            !has_its_elements(edit, count, component.element.size())) {
            return failure(ErrorCode::damaged, "its edit does not fit {}", component.name);
        }
        return {};
    }

    Result<void> operator()(const Retime& retime) const {
        if (!retime.deadlines.fits(retime.entities.size())) {
            return failure(ErrorCode::damaged, "its deadlines do not fit its entities");
        }
        for (std::size_t i = 0; i < retime.deadlines.size(); ++i) {
            if (retime.deadlines[i] < world::no_deadline) {
                return failure(ErrorCode::damaged, "it has a deadline before the world began");
            }
        }
        return {};
    }

    Result<void> operator()(const Revive& revive) const {
        if (revive.former.size() != revive.entities.size()) {
            return failure(ErrorCode::damaged, "its former handles do not fit its entities");
        }
        return {};
    }

    Result<void> operator()(const Update& update) const {
        return check_assignments(catalog, update.assignments);
    }

    Result<void> operator()(const UpdateMatches& update) const {
        ECSD_TRY(check_assignments(catalog, update.assignments));
        if (!update.filter.fits(catalog)) {
            return failure(ErrorCode::damaged,
                           "its filter does not fit the components that are defined");
        }
        return {};
    }
};

}  // namespace

Result<void> check_operation(const Operation& operation, const Catalog& catalog) {
    return std::visit(Checker{catalog}, operation);
}

}  // namespace ecsd::records
