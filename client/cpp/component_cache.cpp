#include "component_cache.hpp"

#include <map>
#include <utility>

#include "access.hpp"
#include "catalog.hpp"
#include "failure.hpp"
#include "layout_check.hpp"
#include "protocol_limits.hpp"

namespace ecsd::detail {
namespace {

/// Room for each component's two names, and for other spellings of them.
constexpr std::size_t max_cached_names = 4 * max_components;

}  // namespace

Result<SharedComponent> ComponentCache::resolve(const ComponentKey& key, const Fetch& fetch) {
    const auto& source = Access::source(key);
    if (const auto* name = std::get_if<std::string>(&source)) {
        return find(*name, fetch);
    }
    if (const auto* description = std::get_if<SharedComponent>(&source)) {
        auto found = find((*description)->name, fetch);
        ECSD_TRY(found);
        ECSD_TRY(check_layout(**description, **found));
        return found;
    }
    const auto* info = std::get<const TypeInfo*>(source);
    if (const auto* checked = by_type_.find(info)) {
        return *checked;
    }
    auto found = find(info->name(), fetch);
    ECSD_TRY(found);
    ECSD_TRY(check_layout(*info, **found));
    by_type_[info] = *found;
    return found;
}

Result<SharedComponent> ComponentCache::find(std::string_view name, const Fetch& fetch) {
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
    }
}

Result<Component> ComponentCache::match(std::string_view name) const {
    std::map<ComponentId, const Component*> by_id;
    for (const auto& [spelling, component] : by_name_) {
        by_id[component->id] = component.get();
    }
    Catalog catalog;
    for (const auto& [id, component] : by_id) {
        ECSD_TRY(catalog.define(*component));
    }
    const auto found = catalog.find(name);
    ECSD_TRY(found);
    // The catalog numbers components in its own way.
    return *std::next(by_id.begin(), static_cast<std::ptrdiff_t>((*found)->id))->second;
}

void ComponentCache::clear() {
    by_name_.clear();
    by_type_.clear();
}

}  // namespace ecsd::detail
