#include "watch/subject.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "commands/actions/formulas.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"
#include "expressions/compiler.hpp"

namespace ecsd::watch {
namespace {

Subject::Names names_of(const Catalog& catalog, std::span<const ComponentId> components) {
    Subject::Names names;
    for (const auto component : components) {
        names.push_back(catalog[component].name);
    }
    return names;
}

Result<void> read_matching(commands::Context& context, const wire::Filter& filter,
                           Subject& subject) {
    const auto all_of = commands::find_components(context, filter.all_of());
    ECSD_TRY(all_of);
    const auto none_of = commands::find_components(context, filter.none_of());
    ECSD_TRY(none_of);
    subject.all_of = names_of(context.world.catalog(), *all_of);
    subject.none_of = names_of(context.world.catalog(), *none_of);
    subject.condition = view(filter.condition());
    subject.parameters = context.parameters;
    const expressions::Passage passage{expressions::Role::condition, subject.condition};
    auto scope = commands::scope_of(context);
    scope.entity_by_name = [&](std::string_view name) {
        auto entity = commands::find_named(context, name);
        if (entity) {
            subject.named.emplace(name, *entity);
        }
        return entity;
    };
    scope.planned = {};  // The condition will be compiled again, after this request.
    const auto condition = commands::compile(context, passage, scope);
    ECSD_TRY(condition);
    for (const expressions::Node& node : *condition) {
        if (node.source == expressions::Source::ttl) {
            return passage.at(node.span,
                              failure(ErrorCode::invalid_expression,
                                      "a watch cannot test @ttl, which changes all the time"));
        }
    }
    return {};
}

Result<void> read_listed(commands::Context& context, const wire::Watch& command, Subject& subject) {
    const auto targets = commands::Targets::resolve(context, commands::target_of(command));
    ECSD_TRY(targets);
    targets->report_skipped(context.reply);
    auto& listed = subject.listed.emplace(targets->entities().begin(), targets->entities().end());
    for (const auto& skipped : targets->skipped()) {
        listed.push_back({skipped.handle().slot(), skipped.handle().generation()});
    }
    std::ranges::sort(listed);
    listed.erase(std::ranges::unique(listed).begin(), listed.end());
    const auto names = StringsView::of(command.target_as_Strings());
    ECSD_TRY(names);
    for (std::size_t i = 0; i < names->size(); ++i) {
        subject.listed_names.emplace_back((*names)[i]);
    }
    return {};
}

const Component* component_named(const Catalog& catalog, const std::string& full_name) {
    const auto* found = catalog.try_find(full_name);
    return found != nullptr && found->name == full_name && !found->recipe ? found : nullptr;
}

/// With `is_far`, the node may be about any entity.
void add_what_is_read(const expressions::Node& node, bool is_far, View& view) {
    const auto add = [&](Aspect aspect) {
        view.aspects.push_back(aspect);
        if (is_far) {
            view.far_aspects.push_back(aspect);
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

Result<void> resolve_condition(const Subject& subject, const Catalog& catalog, View& view) {
    const auto as_at_the_start = [&](std::string_view name) -> Result<Entity> {
        const auto found = subject.named.find(name);
        return found != subject.named.end()
                   ? Result<Entity>{found->second}
                   : failure(ErrorCode::unknown_name, "it now names an entity");
    };
    auto condition = expressions::compile({expressions::Role::condition, subject.condition},
                                          {catalog, as_at_the_start, subject.parameters});
    ECSD_TRY(condition);
    std::size_t about_candidates = 0;
    for (const expressions::Node& node : *condition) {
        add_what_is_read(node, node.looks_elsewhere() || about_candidates > 0, view);
        about_candidates -= about_candidates > 0 ? 1 : 0;
        if (node.op == expressions::Op::candidates) {
            about_candidates = std::max<std::size_t>(about_candidates, node.bits[0]);
        }
    }
    view.filter.set_condition(std::move(*condition));
    return {};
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
    for (auto* list : {&view.aspects, &view.far_aspects}) {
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

Result<Subject> Subject::read(commands::Context& context, const wire::Watch& command) {
    const Catalog& catalog = context.world.catalog();
    const auto selection = commands::Selection::read(context, command.selection());
    ECSD_TRY(selection);
    Subject subject{
        .required = names_of(catalog, selection->required()),
        .optional =
            names_of(catalog, std::span{selection->components}.subspan(selection->required_count)),
        .others = selection->others,
        .names = selection->names,
        .ttls = selection->ttls,
        .last_values = command.last_values()};
    for (const auto& range : selection->ranges) {
        subject.ranges.push_back({catalog[range.component].name, range.first, range.count});
    }
    const auto* filter = command.target_as_Filter();
    ECSD_TRY(filter != nullptr ? read_matching(context, *filter, subject)
                               : read_listed(context, command, subject));
    return subject;
}

Result<View> Subject::view_of(const world::World& world) const {
    View view{query::Filter(world), {.others = others, .names = names, .ttls = ttls}};
    view.undefined_count = undefined_count(world.catalog());
    ECSD_TRY(resolve_components(*this, world.catalog(), view));
    if (!condition.empty()) {
        ECSD_TRY(resolve_condition(*this, world.catalog(), view));
    }
    settle_aspects(view);
    return view;
}

std::size_t Subject::undefined_count(const Catalog& catalog) const {
    const auto is_undefined = [&](const std::string& name) {
        return component_named(catalog, name) == nullptr;
    };
    return static_cast<std::size_t>(std::ranges::count_if(optional, is_undefined) +
                                    std::ranges::count_if(none_of, is_undefined) +
                                    std::ranges::count_if(ranges, is_undefined, &Range::component));
}

bool Subject::is_namesake_of(const Subject& other) const noexcept {
    return listed_names == other.listed_names && condition == other.condition &&
           parameters == other.parameters &&
           (named != other.named || (!listed_names.empty() && listed != other.listed));
}

void Subject::rename(const std::map<std::string, std::string>& new_names) {
    const auto update = [&](std::string& name) {
        if (const auto found = new_names.find(name); found != new_names.end()) {
            name = found->second;
        }
    };
    for (auto* list : {&all_of, &none_of, &required, &optional}) {
        std::ranges::for_each(*list, update);
    }
    std::ranges::for_each(ranges, update, &Range::component);
}

}  // namespace ecsd::watch
