#include "watch/view.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "expressions/compiler.hpp"
#include "query/planner/patterns.hpp"

namespace ecsd::watch {
namespace {

const Component* component_named(const Catalog& catalog, const std::string& full_name) {
    const auto* found = catalog.try_find(full_name);
    return found != nullptr && found->name == full_name && !found->recipe ? found : nullptr;
}

std::size_t count_undefined(const Subject& subject, const Catalog& catalog) {
    const auto is_undefined = [&](const std::string& name) {
        return component_named(catalog, name) == nullptr;
    };
    return static_cast<std::size_t>(
        std::ranges::count_if(subject.optional, is_undefined) +
        std::ranges::count_if(subject.none_of, is_undefined) +
        std::ranges::count_if(subject.ranges, is_undefined, &Subject::Range::component));
}

/// `tree` ends with the node. In the test of a `nearest`, it is about any entity.
void add_what_is_read(query::Nodes tree, bool is_about_candidate, View& view) {
    const query::Node& node = tree.back();
    const query::Nodes handle = tree.first(tree.size() - 1);
    const bool follows_handle = node.looks_elsewhere() && node.op != query::Op::candidates;
    const bool has_anchor = follows_handle && query::is_same_for_all(handle);
    if (has_anchor) {
        view.anchors.emplace_back(handle.begin(), handle.end());
    }
    const bool is_far = is_about_candidate ||
                        (node.looks_elsewhere() && (!has_anchor || node.op == query::Op::under));
    view.far_reads += is_far ? 1 : 0;

    const auto add = [&](Aspect aspect) {
        view.aspects.push_back(aspect);
        if (is_far) {
            view.far_aspects.push_back(aspect);
        } else if (has_anchor && aspect != Aspect::existence) {
            view.anchor_aspects.push_back(aspect);
        }
    };
    if (node.reads_component()) {
        add(aspect_of(node.component));
    } else if (node.source == expressions::Source::name) {
        add(Aspect::name);
    }
    if (node.looks_elsewhere()) {
        add(Aspect::existence);
    }
}

Result<void> resolve_components(const Subject& subject, const Catalog& catalog, View& view) {
    const auto find = [&](const std::string& name) {
        const auto* found = component_named(catalog, name);
        if (found != nullptr) {
            view.aspects.push_back(aspect_of(found->id));
        }
        return found;
    };
    const auto select = [&](const Component* component) {
        if (component != nullptr && !view.selected.test(index_of(component->id))) {
            view.selection.components.push_back(component->id);
            view.selected.set(index_of(component->id));
        }
    };

    for (const auto* list : {&subject.required, &subject.all_of}) {
        for (const auto& name : *list) {
            const auto* component = find(name);
            if (component == nullptr) {
                return failure(ErrorCode::unknown_component, "{} is no longer defined", name);
            }
            view.filter.require(component->id);
            select(list == &subject.required ? component : nullptr);
        }
    }
    view.selection.required_count = view.selection.components.size();
    for (const auto& name : subject.optional) {
        select(find(name));
    }
    for (const auto& name : subject.none_of) {
        if (const auto* component = find(name)) {
            view.filter.exclude(component->id);
        }
    }
    for (const auto& [name, first, count] : subject.ranges) {
        if (const auto* component = find(name);
            component != nullptr && component->kind == ComponentKind::collection) {
            view.selection.ranges.push_back({component->id, first, count});
        }
    }
    std::ranges::sort(view.selection.ranges, {}, &commands::ElementRange::component);
    return {};
}

Result<query::Expression> resolve(const Subject& subject, const expressions::Passage& passage,
                                  const Catalog& catalog, View& view) {
    if (passage.text.empty()) {
        return query::Expression{};
    }
    const auto as_at_the_start = [&](std::string_view name) -> Result<Entity> {
        const auto found = subject.named.find(name);
        return found != subject.named.end()
                   ? Result<Entity>{found->second}
                   : failure(ErrorCode::unknown_name, "it now names an entity");
    };
    auto trees = expressions::compile(passage, {catalog, as_at_the_start, subject.parameters});
    ECSD_TRY(trees);
    std::size_t candidates_end = 0;
    for (std::size_t i = 0; i < trees->size(); ++i) {
        const query::Node& node = (*trees)[i];
        add_what_is_read(query::Nodes{*trees}.first(i + 1).last(node.size), i < candidates_end,
                         view);
        if (node.op == query::Op::candidates) {
            candidates_end = std::max<std::size_t>(candidates_end, i + 1 + node.bits[0]);
        }
    }
    return trees;
}

void settle_aspects(View& view) {
    // A spawn stamps its components, which is enough for a filter that needs one of them.
    for (const auto& [aspect, matters] : {std::pair{Aspect::existence, !view.filter.requires_any()},
                                          {Aspect::name, view.selection.names},
                                          {Aspect::ttl, view.selection.ttls}}) {
        if (matters) {
            view.aspects.push_back(aspect);
        }
    }
    for (auto* list : {&view.aspects, &view.anchor_aspects, &view.far_aspects}) {
        std::ranges::sort(*list);
        list->erase(std::ranges::unique(*list).begin(), list->end());
    }
}

}  // namespace

bool View::shows(Aspect aspect) const noexcept {
    switch (aspect) {
        case Aspect::existence:
            return false;
        case Aspect::name:
            return selection.names;
        case Aspect::ttl:
            return selection.ttls;
        default:
            return shows(component_of(aspect));
    }
}

bool View::depends_on(Aspect aspect) const noexcept {
    return (aspect >= Aspect::first_component && selection.takes_as_other(component_of(aspect))) ||
           std::ranges::binary_search(aspects, aspect);
}

bool View::depends_on_samples(const Catalog& catalog) const {
    return std::ranges::any_of(catalog.all(), [&](const Component* component) {
        const auto aspect = aspect_of(component->id);
        return catalog.is_sampled(component->id) &&
               (depends_on(aspect) || std::ranges::binary_search(anchor_aspects, aspect) ||
                std::ranges::binary_search(far_aspects, aspect));
    });
}

Result<View> View::of(const Subject& subject, const world::World& world,
                      const commands::Sight& sight) {
    View view{query::Filter(world),
              {.others = subject.others, .names = subject.names, .ttls = subject.ttls}};
    view.selection.keep_others_within(sight);
    if (sight.hides_components()) {
        view.shows_causes = false;
        view.filter.hide_row_order();
    }
    view.undefined_count = count_undefined(subject, sight.catalog());
    ECSD_TRY(resolve_components(subject, sight.catalog(), view));
    auto condition =
        resolve(subject, {expressions::Role::condition, subject.condition}, sight.catalog(), view);
    ECSD_TRY(condition);
    view.filter.set_condition(std::move(*condition));
    auto order =
        resolve(subject, {expressions::Role::order, subject.order_by}, sight.catalog(), view);
    ECSD_TRY(order);
    view.order = std::move(*order);
    settle_aspects(view);
    return view;
}

bool View::is_outdated(const Subject& subject, const commands::Sight& sight) const {
    const auto is_new = [&](const Component* component) {
        return !component->recipe && !selection.takes_as_other(component->id);
    };
    return undefined_count != count_undefined(subject, sight.catalog()) ||
           (selection.readable && std::ranges::any_of(sight.catalog().all(), is_new));
}

}  // namespace ecsd::watch
