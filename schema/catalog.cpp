#include "catalog.hpp"

#include <algorithm>
#include <utility>

#include "description.hpp"
#include "failure.hpp"
#include "name_match.hpp"
#include "protocol_limits.hpp"
#include "text.hpp"

namespace ecsd {
namespace {

constexpr std::uint32_t first_revision = 1;

Error conflict(std::string_view name, std::string_view how) {
    return failure(ErrorCode::definition_conflict, "{} is already defined differently: {}", name,
                   how);
}

template <class Type>
Result<void> check_same(const Type* original, const Type& changed, std::string_view kind) {
    if (original == nullptr) {
        return conflict(changed.name, fmt::format("it was not {}", kind));
    }
    if (const auto how = difference(*original, changed)) {
        return conflict(changed.name, *how);
    }
    return {};
}

}  // namespace

Result<Catalog::Definition> Catalog::define(Component component) {
    ECSD_TRY(check_description(component));
    ECSD_TRY(check_types(component));
    if (const auto* found = by_name_.find(component.name)) {
        const Component& existing = **found;
        if (existing.name != component.name) {
            return failure(ErrorCode::definition_conflict,
                           "the name {} already means {}; put the new component in a namespace",
                           component.name, existing.name);
        }
        if (existing.sparse != component.sparse) {
            return conflict(component.name,
                            existing.sparse ? "it was sparse" : "it was not sparse");
        }
        return Definition{&existing, false};
    }

    const auto short_name = without_namespace(component.name);
    component.short_name = by_name_.contains(short_name) ? std::string_view{} : short_name;
    component.id = ComponentId{static_cast<std::uint32_t>(id_bound())};
    component.revision = first_revision;
    const auto added = add(std::move(component));
    ECSD_TRY(added);
    return Definition{*added, true};
}

Result<const Component*> Catalog::adopt(Component component) {
    ECSD_TRY(check_description(component));
    ECSD_TRY(check_types(component));
    const auto& short_name = component.short_name;
    if (static_cast<std::size_t>(component.id) < id_bound() || component.revision == 0 ||
        by_name_.contains(component.name) || by_name_.contains(short_name) ||
        (!short_name.empty() && short_name != without_namespace(component.name))) {
        return failure(ErrorCode::definition_conflict,
                       "the id or a name of {} does not fit the other components", component.name);
    }
    return add(std::move(component));
}

Result<const Component*> Catalog::add(Component component) {
    const auto id = static_cast<std::size_t>(component.id);
    if (size_ == max_components) {
        return failure(ErrorCode::limit_exceeded,
                       "{} cannot be defined: a world holds at most {} component types",
                       component.name, max_components);
    }
    if (id >= max_component_ids) {
        return failure(ErrorCode::limit_exceeded,
                       "{} cannot be defined: this world has used all {} ids that components and "
                       "their migrations can have; export it, and import it into a new one",
                       component.name, max_component_ids);
    }
    auto entry = std::make_unique<Entry>(Entry{std::move(component), id_bound()});
    entries_.resize(id + 1);
    entries_.back() = std::move(entry);
    ++size_;
    try {
        index(*entries_.back());
    } catch (...) {
        undo_define();
        throw;
    }
    return &entries_.back()->component;
}

void Catalog::skip_to(std::size_t id) {
    entries_.resize(std::max(id, id_bound()));
}

std::vector<const Component*> Catalog::all() const {
    std::vector<const Component*> components;
    components.reserve(size_);
    for (const auto& entry : entries_) {
        if (entry) {
            components.push_back(&entry->component);
        }
    }
    return components;
}

Result<void> Catalog::check_types(const Component& component) const {
    const auto used = used_types(component);
    for (const auto* type : used.enums) {
        if (const auto* known = types_.find(type->name)) {
            ECSD_TRY(check_same(known->enumeration, *type, "an enum"));
        }
    }
    for (const auto* type : used.structs) {
        if (const auto* known = types_.find(type->name)) {
            ECSD_TRY(check_same(known->structure, *type, "a struct"));
        }
    }
    const auto* known = types_.find(component.name);
    if (component.kind == ComponentKind::tag && known != nullptr &&
        (known->structure != nullptr || known->enumeration != nullptr)) {
        return conflict(component.name, "it was not a tag");
    }
    return {};
}

// Each key is noted before it is added, so that `undo_define` can clean up after a failure.
void Catalog::index(Entry& entry) {
    const Component& component = entry.component;
    for (const auto& name : {component.name, component.short_name}) {
        if (name.empty()) {
            continue;
        }
        by_name_[entry.names.emplace_back(name)] = &component;
        auto& folded = by_folded_name_[entry.folded_names.emplace_back(lower_case(name))];
        if (folded.first == nullptr) {
            folded.first = &component;
        } else if (folded.first != &component && folded.second == nullptr) {
            folded.second = &component;
        }
    }

    const auto add_type = [&](const std::string& name, NamedType type) {
        if (!types_.contains(name)) {
            types_[entry.type_names.emplace_back(name)] = type;
        }
    };
    const auto used = used_types(component);
    for (const auto* type : used.enums) {
        add_type(type->name, {.enumeration = type});
    }
    for (const auto* type : used.structs) {
        add_type(type->name, {.structure = type});
    }
    add_type(component.name, {});
}

void Catalog::undo_define() noexcept {
    const Entry& entry = *entries_.back();
    for (const auto& name : entry.names) {
        by_name_.erase(name);
    }
    for (const auto& name : entry.folded_names) {
        auto* folded = by_folded_name_.find(name);
        if (folded != nullptr && folded->first == &entry.component) {
            by_folded_name_.erase(name);
        } else if (folded != nullptr && folded->second == &entry.component) {
            folded->second = nullptr;
        }
    }
    for (const auto& name : entry.type_names) {
        types_.erase(name);
    }
    entries_.resize(entry.previous_bound);
    --size_;
}

const Component* Catalog::try_find(std::string_view name) const {
    if (const auto* exact = by_name_.find(name)) {
        return *exact;
    }
    const auto* folded = by_folded_name_.find(lower_case(name));
    return folded != nullptr && folded->second == nullptr ? folded->first : nullptr;
}

Result<const Component*> Catalog::find(std::string_view name) const {
    if (const auto* component = try_find(name)) {
        return component;
    }
    if (const auto* folded = by_folded_name_.find(lower_case(name))) {
        return failure(ErrorCode::unknown_component, "{} could be {} or {}; match its letter case",
                       in_quotes(name), folded->first->name, folded->second->name);
    }
    if (size_ == 0) {
        return failure(ErrorCode::unknown_component,
                       "there is no component {}; this world has none defined", in_quotes(name));
    }
    std::vector<std::string_view> names;
    for (const auto& entry : entries_) {
        if (entry) {
            names.insert(names.end(), entry->names.begin(), entry->names.end());
        }
    }
    return failure(ErrorCode::unknown_component, "there is no component {}.{}", in_quotes(name),
                   suggestion(name, names));
}

}  // namespace ecsd
