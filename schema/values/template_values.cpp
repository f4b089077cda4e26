#include "values/template_values.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

/// Calls `visit(path, offset, size)` for each number and handle in a field, until one fails.
template <class Visit>
Result<void> for_each_leaf(const Field& field, std::uint32_t offset, std::string& path,
                           const Visit& visit) {
    const auto start = path.size();
    for (std::uint32_t i = 0; i < std::max(field.length, 1U); ++i) {
        path.resize(start);
        path += field.length != 0 ? fmt::format("[{}]", i) : "";
        const auto at = offset + i * field.element_size();
        if (!field.structure) {
            ECSD_TRY(visit(path, at, field.element_size()));
            continue;
        }
        const auto end = path.size();
        for (const Field& inner : field.structure->fields) {
            path.resize(end);
            path += '.' + inner.name;
            ECSD_TRY(for_each_leaf(inner, at + inner.offset, path, visit));
        }
    }
    return {};
}

Result<void> check_variable_initial(const Component& component, const InitialValue& value) {
    if (!value.field.empty() ||
        (value.capacity != 0 && !component.is(CollectionKind::array_ring))) {
        return failure(ErrorCode::invalid_argument, "{} takes only a whole value", component.name);
    }
    if (component.is(CollectionKind::fixed_list) &&
        value.data.size() / component.element.size() > component.capacity) {
        return failure(ErrorCode::collection_full, "{} holds at most {} elements", component.name,
                       component.capacity);
    }
    return {};
}

/// Each extends the next, and the last the first.
Error circle_error(std::span<const Component* const> links) {
    std::string circle;
    for (const auto* link : links) {
        circle += link->name + " extends ";
    }
    return failure(ErrorCode::invalid_argument, "templates form a circle: {}{}", circle,
                   links.front()->name);
}

Error too_deep(const Component& recipe) {
    return failure(ErrorCode::limit_exceeded,
                   "with {}, templates extend each other more than {} deep", recipe.name,
                   max_template_depth);
}

}  // namespace

Result<std::vector<OwnedValue>> TemplateResolver::values_of(const Component& recipe) {
    if (!recipe.recipe) {
        return failure(ErrorCode::invalid_argument, "{} is a component, not a template",
                       recipe.name);
    }
    path_.clear();
    const auto resolved = resolve(recipe);
    ECSD_TRY(resolved);
    std::vector<OwnedValue> values;
    for (const auto& [id, part] : (*resolved)->parts) {
        values.push_back(part.value);
    }
    return values;
}

Result<const TemplateResolver::Resolved*> TemplateResolver::resolve(const Component& recipe) {
    if (const auto known = resolved_.find(&recipe); known != resolved_.end()) {
        return &known->second;
    }
    if (const auto again = std::ranges::find(path_, &recipe); again != path_.end()) {
        return circle_error({again, path_.end()});
    }
    if (path_.size() == max_template_depth) {
        return too_deep(*path_.front());
    }
    path_.push_back(&recipe);

    Resolved resolved;
    const auto bases = resolve_bases(resolved, recipe);
    ECSD_TRY(bases);
    for (const auto& member : recipe.recipe->members) {
        if (const auto added = add_member(resolved, recipe, member); !added) {
            return failure(added.error().code, "{}.{}: {}", recipe.name, member.name,
                           added.error().message);
        }
    }
    BitSet inherited;
    for (const Resolved* base : *bases) {
        for (const auto& [id, part] : base->parts) {
            inherited.set(index_of(id));
        }
    }
    Result<void> merged;
    inherited.for_each([&](std::size_t id) {
        merged = merged ? inherit(resolved, recipe, *bases, static_cast<ComponentId>(id)) : merged;
    });
    ECSD_TRY(merged);
    path_.pop_back();
    return &(resolved_[&recipe] = std::move(resolved));
}

Result<std::vector<const TemplateResolver::Resolved*>> TemplateResolver::resolve_bases(
    Resolved& resolved, const Component& recipe) {
    std::vector<const Resolved*> bases;
    for (const auto& name : recipe.recipe->bases) {
        const auto found = find_exactly(recipe, name);
        ECSD_TRY(found);
        if (!(*found)->recipe) {
            return failure(ErrorCode::invalid_argument, "{} extends {}, which is not a template",
                           recipe.name, name);
        }
        const auto base = resolve(**found);
        ECSD_TRY(base);
        bases.push_back(*base);
        resolved.ancestors |= (*base)->ancestors;
        resolved.ancestors.set(index_of((*found)->id));
        resolved.height = std::max(resolved.height, (*base)->height + 1);
    }
    if (resolved.height > max_template_depth) {
        return too_deep(recipe);
    }
    return bases;
}

Result<const Component*> TemplateResolver::find_exactly(const Component& recipe,
                                                        const std::string& name) const {
    const auto* found = catalog_.try_find(name);
    if (found == nullptr) {
        return failure(ErrorCode::unknown_component, "{} needs {}, which is not defined",
                       recipe.name, name);
    }
    if (found->name != name) {
        return failure(ErrorCode::unknown_component, "{} must name {} in full, as {}", recipe.name,
                       name, found->name);
    }
    return found;
}

Result<TemplateResolver::Part*> TemplateResolver::part_for(Resolved& resolved,
                                                           const Component& component) {
    const std::size_t places = std::max(component.size(), 1U);
    work_ += sizeof(Part) + places * sizeof(void*);
    if (work_ > max_work_bytes) {
        return failure(ErrorCode::limit_exceeded, "the templates come to more than {}",
                       byte_size(max_work_bytes));
    }
    Part& part = resolved.parts[component.id];
    if (part.givers.empty()) {
        // Not one braced list: g++ 12 frees its first vector twice if the second throws.
        part.value.component = &component;
        part.value.bytes.resize(component.size());
        part.givers.resize(places);
    }
    return &part;
}

Result<void> TemplateResolver::add_member(Resolved& resolved, const Component& recipe,
                                          const TemplateMember& member) {
    const auto found = find_exactly(recipe, member.component);
    ECSD_TRY(found);
    const Component& component = **found;
    if (component.recipe) {
        return failure(ErrorCode::invalid_argument, "{} is a template; name it in `extends`",
                       component.name);
    }
    const auto part = part_for(resolved, component);
    ECSD_TRY(part);
    auto& [value, givers] = **part;
    const Givers* const self = &*giver_sets_.insert(Givers{recipe.name}).first;
    for (const InitialValue& initial : member.values) {
        work_ += initial.data.size();
        if (component.is_variable()) {
            ECSD_TRY(check_variable_initial(component, initial));
            value = {&component, initial.data, initial.capacity};
            givers.front() = self;
            continue;
        }
        const auto field = follow_path(component, initial.field);
        ECSD_TRY(field);
        if (initial.data.size() != field->size() || initial.capacity != 0) {
            return failure(ErrorCode::invalid_argument, "a value has {} bytes, but should have {}",
                           initial.data.size(), field->size());
        }
        std::ranges::copy(initial.data, value.bytes.begin() + field->offset);
        std::fill_n(givers.begin() + field->offset, field->size(), self);
    }
    return {};
}

bool TemplateResolver::overrides(const Givers* later, std::string_view giver) const {
    const std::size_t id = index_of(catalog_.try_find(giver)->id);
    return later != nullptr && std::ranges::any_of(*later, [&](std::string_view name) {
               return resolved_.at(catalog_.try_find(name)).ancestors.test(id);
           });
}

// A base's value counts unless another's comes from a template that extends its giver.
Result<void> TemplateResolver::inherit(Resolved& resolved, const Component& recipe,
                                       const std::vector<const Resolved*>& bases, ComponentId id) {
    const Component& component = catalog_[id];
    std::vector<const Part*> offers;
    for (const Resolved* base : bases) {
        if (const auto found = base->parts.find(id); found != base->parts.end()) {
            offers.push_back(&found->second);
            work_ += (found->second.value.bytes.size() + sizeof(Part)) * offers.size();
        }
    }
    const auto own = part_for(resolved, component);
    ECSD_TRY(own);
    Part& part = **own;

    const auto settle = [&](const std::string& path, std::uint32_t offset,
                            std::uint32_t size) -> Result<void> {
        const auto bytes_of = [&](const Part* offer) {
            const std::span bytes{offer->value.bytes};
            return component.layout ? bytes.subspan(offset, size) : bytes;
        };
        const Part* winner = nullptr;
        Givers standing;
        for (const Part* offer : offers) {
            if (part.givers[offset] != nullptr || offer->givers[offset] == nullptr) {
                continue;
            }
            for (const auto giver : *offer->givers[offset]) {
                if (std::ranges::any_of(offers, [&](const Part* other) {
                        return overrides(other->givers[offset], giver);
                    })) {
                    continue;
                }
                if (winner != nullptr && (!std::ranges::equal(bytes_of(winner), bytes_of(offer)) ||
                                          winner->value.capacity != offer->value.capacity)) {
                    return failure(ErrorCode::definition_conflict,
                                   "{} gets different values for {} from {} and from {}; give it "
                                   "one of its own",
                                   recipe.name, path, *standing.begin(), giver);
                }
                winner = offer;
                standing.insert(giver);
            }
        }
        if (winner == nullptr) {
            return {};
        }
        if (component.layout) {
            std::ranges::copy(bytes_of(winner), part.value.bytes.begin() + offset);
        } else {
            part.value = winner->value;
        }
        std::fill_n(part.givers.begin() + offset, size,
                    &*giver_sets_.insert(std::move(standing)).first);
        return {};
    };
    std::string path = component.name;
    return component.layout ? for_each_leaf(whole_value(component), 0, path, settle)
                            : settle(path, 0, 1);
}

}  // namespace ecsd
