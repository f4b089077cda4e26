#include "base/entity_name.hpp"
#include "base/failure.hpp"
#include "commands/actions/variable_values.hpp"
#include "records/operation.hpp"

namespace ecsd::commands {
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

Result<void> check_stored_edit(const Catalog& catalog, const world::Edit& edit, std::size_t count) {
    using enum world::Edit::Kind;
    ECSD_TRY(check_stored(catalog, edit.elements.component));
    const Component& component = catalog[edit.elements.component];
    const auto element_bytes = component.element.size();
    ECSD_TRY(check_part(component, edit.elements, count, element_bytes));
    bool fits = component.kind == ComponentKind::collection && edit.kind >= push &&
                edit.kind <= erase_value &&
                (edit.numbers.size() <= 1 || edit.numbers.size() == count);
    for (std::size_t i = 0; fits && (edit.kind == set_at || edit.kind == erase_value) && i < count;
         ++i) {
        fits = edit.elements[i].size() == element_bytes;
    }
    if (!fits) {
        return failure(ErrorCode::damaged, "its edit does not fit {}", component.name);
    }
    return {};
}

}  // namespace

Result<void> check_operation(const Operation& operation, const Catalog& catalog) {
    using Kind = Operation::Kind;
    const auto count = operation.entities.size();
    for (const auto& part : operation.values) {
        ECSD_TRY(check_stored(catalog, part.component));
        ECSD_TRY(check_part(catalog[part.component], part, count));
    }
    for (const auto component : operation.components) {
        ECSD_TRY(check_stored(catalog, component));
    }
    for (const auto name : operation.names) {
        if (const auto checked = name.empty() ? Result<void>{} : check_entity_name(name);
            !checked) {
            return Error{ErrorCode::damaged, checked.error().message};
        }
    }
    if (operation.kind == Kind::edit) {
        return check_stored_edit(catalog, operation.edit, count);
    }
    if (operation.kind == Kind::retime && operation.deadlines.size() > 1 &&
        operation.deadlines.size() != count) {
        return failure(ErrorCode::damaged, "its deadlines do not fit its entities");
    }
    if (operation.is_update() && !operation.assignments.fits(catalog)) {
        return failure(ErrorCode::damaged,
                       "its assignments do not fit the components that are defined");
    }
    if (operation.kind == Kind::update_matches && !operation.filter.fits(catalog)) {
        return failure(ErrorCode::damaged,
                       "its filter does not fit the components that are defined");
    }
    return {};
}

}  // namespace ecsd::commands
