#include "cpp/layouts/component_cache.hpp"

#include <array>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "cpp/access.hpp"
#include "cpp/layouts/layout_check.hpp"
#include "cpp/layouts/type_check.hpp"
#include "types/catalog.hpp"
#include "types/field.hpp"

namespace ecsd::detail {
namespace {

/// Room for each component's two names, and for other spellings of them.
constexpr std::size_t max_cached_names = 4 * max_components;

Error migrated(const Component& component, const Error& mismatch) {
    return failure(ErrorCode::schema_changed, "{} has been migrated: {}", component.name,
                   mismatch.message);
}

}  // namespace

Result<SharedComponent> ComponentCache::resolve(const ComponentKey& key, const Fetch& fetch) {
    auto found = find(Access::source(key), fetch);
    const auto& usage = Access::usage(key);
    if (found && usage) {
        const Component& component = **found;
        ECSD_TRY(blame(component, check_kind(usage->kind, component)));
        if (usage->element != nullptr) {
            ECSD_TRY(check_part(*usage->element, component, component.element));
        }
    }
    return found;
}

Result<SharedComponent> ComponentCache::find(const KeySource& source, const Fetch& fetch) {
    if (const auto* name = std::get_if<std::string>(&source)) {
        return find_name(*name, fetch);
    }
    if (const auto* description = std::get_if<SharedComponent>(&source)) {
        const Component& ours = **description;
        auto found = find_name(ours.name, fetch);
        ECSD_TRY(found);
        const auto checked = check_layout(ours, **found);
        if (!checked && ours.revision != 0 && ours.revision < (*found)->revision) {
            return migrated(**found, checked.error());
        }
        ECSD_TRY(blame(**found, checked));
        return found;
    }
    const auto* info = std::get<const TypeInfo*>(source);
    if (const auto* checked = by_type_.find(info)) {
        return *checked;
    }
    auto found = find_name(info->name(), fetch);
    ECSD_TRY(found);
    ECSD_TRY(check_type(*info, *found));
    by_type_[info] = *found;
    return found;
}

Result<SharedComponent> ComponentCache::find_name(std::string_view name, const Fetch& fetch) {
    if (const auto* known = by_name_.find(name)) {
        return *known;
    }
    auto fetched = fetch(name);
    ECSD_TRY(fetched);
    SharedComponent component = std::make_shared<const Component>(std::move(*fetched));
    if (by_name_.size() < max_cached_names) {
        by_name_[name] = component;
    }
    return component;
}

Result<void> ComponentCache::check_type(const TypeInfo& ours, const SharedComponent& server) {
    ECSD_TRY(blame(*server, check_layout(ours, *server)));
    if (server->layout) {
        return check_part(ours, *server, whole_value(*server));
    }
    if (const auto* before = documents_in_use_.find(&ours)) {
        if (const auto same = check_layout(**before, *server); !same) {
            return migrated(*server, same.error());
        }
    } else if (server->document) {
        documents_in_use_[&ours] = server;
    }
    return {};
}

Result<void> ComponentCache::check_part(const TypeInfo& ours, const Component& server,
                                        const Field& field) {
    if (!field.structure && !field.enumeration) {
        return blame(server, check_layout(ours, server, field));
    }
    // By its place, and by the name of its type, which other components may share.
    const std::array<Use, 2> uses{
        {{&ours, server.name + "." + field.name},
         {&ours, field.structure ? field.structure->name : field.enumeration->name}}};
    if (const auto last = parts_in_use_.find(uses[0]);
        last != parts_in_use_.end() && last->second.structure == field.structure &&
        last->second.enumeration == field.enumeration && last->second.length == field.length) {
        return {};
    }
    for (const Use& use : uses) {
        if (const auto before = parts_in_use_.find(use); before != parts_in_use_.end()) {
            if (const auto same = check_layout(before->second, server, field); !same) {
                return migrated(server, same.error());
            }
        }
    }
    ECSD_TRY(blame(server, check_layout(ours, server, field)));
    for (const Use& use : uses) {
        parts_in_use_[use] = field;
    }
    return {};
}

Result<void> ComponentCache::blame(const Component& server, Result<void> checked) const {
    if (!checked && checked.error().code == ErrorCode::layout_mismatch) {
        if (const auto* known = known_.find(server.name);
            known != nullptr && known->first->id != server.id) {
            return migrated(server, checked.error());
        }
    }
    return checked;
}

void ComponentCache::learn(std::span<const Component> descriptions) {
    if (by_name_.size() >= max_cached_names) {
        clear();
    }
    for (const auto& description : descriptions) {
        const auto shared = std::make_shared<const Component>(description);
        by_name_[description.name] = shared;
        if (!description.short_name.empty()) {
            by_name_[description.short_name] = shared;
        }
        auto* known = known_.find(description.name);
        if (known == nullptr && known_.size() < max_cached_names) {
            known_[description.name] = {shared, shared};
        } else if (known != nullptr && known->shown->id == description.id) {
            // Its enums may have gained values.
            known->shown = shared;
        }
    }
}

void ComponentCache::note_shown(std::span<const Component> descriptions) {
    for (const auto& description : descriptions) {
        if (auto* known = known_.find(description.name);
            known != nullptr && known->shown->id != description.id) {
            known->shown = std::make_shared<const Component>(description);
        }
    }
}

Result<void> ComponentCache::check_bytes(const Component& server) const {
    const auto* known = known_.find(server.name);
    if (known == nullptr || known->shown->id == server.id || check_layout(*known->shown, server)) {
        return {};
    }
    return failure(ErrorCode::schema_changed,
                   "{} has been migrated, and these bytes may have its old layout; describe it "
                   "again, and make them anew",
                   server.name);
}

Result<void> ComponentCache::check_rows(const RawColumn& column, const Component& server) const {
    const auto* known = known_.find(server.name);
    if (known == nullptr || column.id == server.id || column.revision >= known->first->revision) {
        return {};
    }
    return failure(ErrorCode::schema_changed,
                   "{} has been migrated since another client read these rows; read them again",
                   server.name);
}

Result<Component> ComponentCache::match(std::string_view name) const {
    std::map<ComponentId, const Component*> by_id;
    for (const auto& [spelling, component] : by_name_) {
        by_id[component->id] = component.get();
    }
    Catalog catalog;
    for (const auto& [id, component] : by_id) {
        ECSD_TRY(catalog.adopt(*component));
    }
    const auto found = catalog.find(name);
    ECSD_TRY(found);
    return **found;
}

void ComponentCache::clear() {
    by_name_.clear();
    by_type_.clear();
}

}  // namespace ecsd::detail
