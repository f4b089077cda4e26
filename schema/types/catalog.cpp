#include "types/catalog.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "types/description.hpp"

namespace ecsd {
namespace {

std::uint64_t new_edition() noexcept {
    static std::atomic<std::uint64_t> last;
    return ++last;
}

constexpr std::uint32_t first_revision = 1;

Error conflict(std::string_view name, std::string_view how) {
    return failure(ErrorCode::definition_conflict, "{} is already defined differently: {}", name,
                   how);
}

/// Whether its name is that of a struct or table in its own description.
bool describes_itself(const Component& component) {
    return component.kind == ComponentKind::value || component.kind == ComponentKind::document;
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
        if (const auto how = difference(existing, component)) {
            return conflict(component.name, *how);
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

bool Catalog::agrees_with(const Component& component) const {
    const auto* found = by_name_.find(component.name);
    return check_types(component) && (found == nullptr || (*found)->name != component.name ||
                                      !difference(**found, component));
}

Result<const Component*> Catalog::adopt(Component component) {
    ECSD_TRY(check_description(component));
    ECSD_TRY(check_types(component));
    const auto& short_name = component.short_name;
    if (index_of(component.id) < id_bound() || component.revision == 0 ||
        by_name_.contains(component.name) || by_name_.contains(short_name) ||
        (!short_name.empty() && short_name != without_namespace(component.name))) {
        return failure(ErrorCode::definition_conflict,
                       "the id or a name of {} does not fit the other components", component.name);
    }
    return add(std::move(component));
}

Result<const Component*> Catalog::add(Component component) {
    const std::size_t id = index_of(component.id);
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
    auto entry = std::make_unique<Entry>(Entry{without_hints(std::move(component)), id_bound()});
    entries_.resize(id + 1);
    entries_.back() = std::move(entry);
    ++size_;
    edition_ = new_edition();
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
    for (const auto& type : named_types(component)) {
        if (const auto* known = types_.find(type.name)) {
            if (const auto how = difference(*known, type)) {
                return conflict(type.name, *how);
            }
        }
        const auto* found = by_name_.find(type.name);
        if (found != nullptr && (*found)->name == type.name && !describes_itself(**found) &&
            !declared_alike(**found, type)) {
            return conflict(type.name,
                            fmt::format("it was not {}{}, but {}", kind_phrase(type.kind),
                                        type.table != nullptr ? " like this" : "",
                                        kind_phrase((*found)->kind)));
        }
    }
    const auto* known = types_.find(component.name);
    if (known != nullptr && !describes_itself(component) && !declared_alike(component, *known)) {
        return conflict(
            component.name,
            fmt::format("it was not {}{}, but {}", kind_phrase(component.kind),
                        component.is_variable() ? " like this" : "", kind_phrase(known->kind)));
    }
    return {};
}

// Each key is noted before it is added, so that `undo_define` can clean up after a failure.
void Catalog::index(Entry& entry) {
    const Component& component = entry.component;
    entry.rules = *rules_of(component);
    if (!entry.rules.empty()) {
        ruled_.push_back(component.id);
    }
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

    for (const auto& type : named_types(component)) {
        if (!types_.contains(type.name)) {
            types_[entry.type_names.emplace_back(type.name)] = type;
        }
    }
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
    if (!ruled_.empty() && ruled_.back() == entry.component.id) {
        ruled_.pop_back();
    }
    entries_.resize(entry.previous_bound);
    --size_;
    edition_ = new_edition();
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
