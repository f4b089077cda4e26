#include "access/visible_catalog.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/invariant.hpp>
#include <ecsd/recipe.hpp>

namespace ecsd::access {

Catalog visible_catalog(const Catalog& whole, const Rights& rights) {
    const auto all = whole.all();
    BitSet shown;
    std::vector<const Component*> templates;
    for (const Component* component : all) {
        if (component->recipe) {
            templates.push_back(component);
        } else if (rights.reads(*component)) {
            shown.set(index_of(component->id));
        }
    }

    const auto is_shown = [&](const std::string& name) {
        const Component* component = whole.try_find(name);
        return component != nullptr && shown.test(index_of(component->id));
    };
    // A template may extend a later one, so each pass finds one more level of them.
    for (auto left = templates.size() + 1; templates.size() < left;) {
        left = templates.size();
        for (const Component* component : templates) {
            if (std::ranges::all_of(component->recipe->bases, is_shown) &&
                std::ranges::all_of(component->recipe->members, is_shown,
                                    &TemplateMember::component)) {
                shown.set(index_of(component->id));
            }
        }
        std::erase_if(templates,
                      [&](const Component* one) { return shown.test(index_of(one->id)); });
    }

    Catalog visible;
    for (const Component* component : all) {
        if (shown.test(index_of(component->id))) {
            invariant(visible.adopt(*component).has_value(), "part of a catalog is a catalog");
        }
    }
    return visible;
}

}  // namespace ecsd::access
