// The parts of Transaction that change what is defined.

#include <algorithm>
#include <memory_resource>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "migration/migration_plan.hpp"
#include "types/description.hpp"
#include "world/transaction/converted_values.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::world {

Result<Catalog> redefined(const Catalog& old, std::span<const Redefinition> changes,
                          std::size_t id_bound) {
    BitSet replaced;
    std::vector<const Component*> components;
    for (const auto& [from, to] : changes) {
        const bool is_new = to && to->id != from;
        if (!old.contains(from) || replaced.test(index_of(from)) ||
            (is_new && index_of(to->id) < old.id_bound()) || id_bound > max_component_ids) {
            return failure(ErrorCode::damaged, "component {} cannot be redefined", index_of(from));
        }
        replaced.set(index_of(from));
        if (to) {
            components.push_back(&*to);
        }
    }
    return with_successors(old, replaced, std::move(components), id_bound);
}

Result<Catalog::Definition> Transaction::define(Component component) {
    undo_.prepare();
    auto definition = world_.catalog_.define(std::move(component));
    if (definition && definition->added) {
        note_defined(*definition->component);
    }
    return definition;
}

Result<void> Transaction::adopt(Component component) {
    undo_.prepare();
    const auto adopted = world_.catalog_.adopt(std::move(component));
    ECSD_TRY(adopted);
    note_defined(**adopted);
    return {};
}

void Transaction::note_defined(const Component& component) {
    undo_.add({.kind = Step::Kind::defined});
    if (!world_.catalog_.rules(component.id).empty()) {
        ruled_.redefining(component.id);
    }
    growth_.add(description_bytes(component), [&] { world_.add_storage(component); });
    if (observer_ != nullptr) {
        observer_->defined();
    }
}

Result<void> Transaction::redefine(std::span<const Redefinition> changes, std::size_t id_bound) {
    auto catalog = redefined(world_.catalog_, changes, id_bound);
    ECSD_TRY(catalog);
    const Catalog& old = undo_.replace_catalog(std::move(*catalog));
    for (const Redefinition& change : changes) {
        const auto& [from, to] = change;
        ruled_.redefining(from);
        if (to) {
            ruled_.redefining(to->id);
            expect_indexes(old, change);
        }
        if (observer_ != nullptr) {
            observer_->redefined(old[from], to ? &world_.catalog_[to->id] : nullptr);
        }
        if (!to) {
            const auto owners = world_.owners(from);
            BitSet removed;
            drop(owners, from, removed);
            reshape(owners, {}, removed);
        } else if (to->id != from) {
            world_.add_storage(*to);
            ECSD_TRY(convert(old[from], *to));
        } else if (Shape::of(*to) != world_.shape(from) || to->sparse != old[from].sparse) {
            return failure(ErrorCode::damaged, "{} changes its layout and keeps its id", to->name);
        }
    }
    return {};
}

// Indexes are built after the change, but it is the change that has to fit.
void Transaction::expect_indexes(const Catalog& old, const Redefinition& change) {
    const auto indexes_in = [](const Rules& rules) {
        return std::ranges::count_if(rules.fields, &Rule::is_indexed) +
               (rules.axes.empty() ? 0 : 1);
    };
    const auto added =
        indexes_in(world_.catalog_.rules(change.to->id)) - indexes_in(old.rules(change.from));
    if (added > 0) {
        growth_.defer(added * world_.count(change.from) * sizeof(IndexEntry));
    }
}

// The new component is one that entities gain as they lose the old, so it is undone like any other.
Result<void> Transaction::convert(const Component& from, const Component& to) {
    const auto conversion = Conversion::plan(from, to);
    ECSD_TRY(conversion);
    ConvertedValues converter(world_, from, to, *conversion);
    std::pmr::vector<Entity> owners(world_.count(from.id), world_.memory());
    world_.list_owners(from.id, owners.data());
    for (std::span<const Entity> rest = owners; !rest.empty();) {
        const auto batch = converter.convert(rest);
        ECSD_TRY(batch);
        const auto values = converter.values();
        BitSet removed;
        drop(*batch, from.id, removed);
        reshape(*batch, table_mask({&values, 1}), removed);
        write(*batch, {&values, 1});
        rest = rest.subspan(batch->size());
    }
    return {};
}

}  // namespace ecsd::world
