#include "migration/migration_plan.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include <ecsd/recipe.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "migration/renames.hpp"
#include "types/description.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

using MigrationStep = MigrationPlan::Step;
using StepsByName = std::map<std::string_view, const MigrationStep*>;

/// Each given value goes through the conversion as part of a whole one. `loss` gets the first
/// thing lost.
Result<std::vector<InitialValue>> converted_values(const MigrationStep& step,
                                                   std::span<const InitialValue> values,
                                                   std::string& loss) {
    std::vector<InitialValue> converted;
    OwnedValue after;
    for (const InitialValue& value : values) {
        if (step.from->is_variable()) {
            // An array ring that has the default length goes on having it, whatever that becomes.
            const auto usual = step.to->capacity;
            const auto length = value.capacity != 0 ? value.capacity : usual;
            const auto lost = step.conversion->convert({step.from, value.data, length}, after);
            ECSD_TRY(lost);
            // Only the last whole value counts.
            loss = *lost;
            converted.push_back({{}, after.bytes, after.capacity != usual ? after.capacity : 0});
            continue;
        }
        if (!step.from->layout) {
            continue;
        }
        if (loss.empty()) {
            loss = step.conversion->loss_at(value.field, value.data);
        }
        std::vector<std::byte> before(step.from->size());
        std::ranges::copy(value.data,
                          before.begin() + follow_path(*step.from, value.field)->offset);
        ECSD_TRY(step.conversion->convert({step.from, before}, after));
        for (const auto& path : step.conversion->paths_after(value.field)) {
            const auto field = follow_path(*step.to, path);
            ECSD_TRY(field);
            const auto bytes = std::span{after.bytes}.subspan(field->offset, field->size());
            converted.push_back({field->name, {bytes.begin(), bytes.end()}});
        }
    }
    return converted;
}

Result<Component> follow_components(Component component, const StepsByName& steps,
                                    std::vector<MigrationPlan::TemplateLoss>& losses) {
    Recipe recipe = *component.recipe;
    const auto step_of = [&](const std::string& name) -> Result<const MigrationStep*> {
        const auto found = steps.find(name);
        if (found != steps.end() && !found->second->to) {
            return failure(ErrorCode::definition_conflict,
                           "the template {} uses {}; replace or undefine the template too",
                           component.name, name);
        }
        return found != steps.end() ? found->second : nullptr;
    };
    for (auto& base : recipe.bases) {
        const auto step = step_of(base);
        ECSD_TRY(step);
        base = *step != nullptr ? (*step)->to->name : base;
    }
    for (auto& member : recipe.members) {
        const auto step = step_of(member.component);
        ECSD_TRY(step);
        // A document that gains a key keeps its layout, but its vectors have to be sorted.
        if (*step != nullptr && ((*step)->disturbs() || (*step)->to->document)) {
            std::string loss;
            auto values = converted_values(**step, member.values, loss);
            if (!values) {
                return failure(values.error().code, "the template {}: {}", component.name,
                               values.error().message);
            }
            member = {member.name, (*step)->to->name, std::move(*values)};
            if (!loss.empty()) {
                losses.push_back({component.name, member.component, std::move(loss)});
            }
        }
    }
    component.recipe = std::make_shared<const Recipe>(std::move(recipe));
    return component;
}

/// What a template that is given loses to a ring that changes. Any other value that no longer fits
/// is refused, but a ring takes any number of elements and keeps the newest.
std::string ring_loss(const MigrationStep& step, const TemplateMember& member) {
    const Component& ring = *step.to;
    const bool is_ring = ring.is(CollectionKind::fixed_ring) || ring.is(CollectionKind::array_ring);
    if (!is_ring || member.values.empty() || member.values.back().capacity != 0 ||
        (step.from->is(ring.collection) && step.from->capacity <= ring.capacity)) {
        return {};
    }
    const std::size_t count = member.values.back().data.size() / ring.element.size();
    return count <= ring.capacity ? std::string()
                                  : fmt::format("{}: only the newest {} of its {} elements fit",
                                                ring.element.name, ring.capacity, count);
}

class MigrationPlanner {
public:
    explicit MigrationPlanner(const Catalog& catalog) : catalog_(catalog) {
        plan_.id_bound = catalog.id_bound();
    }

    Result<MigrationPlan> make(std::span<const Component> given,
                               std::span<const Component* const> undefined) {
        for (const Component* component : undefined) {
            if (settled_.insert(component).second) {
                plan_.steps.push_back({component});
            }
        }
        const auto types = pair_with_predecessors(given);
        ECSD_TRY(types);
        const auto all = catalog_.all();
        for (const Component* component : all) {
            if (!component->recipe && !settled_.contains(component) && !types->empty()) {
                ECSD_TRY(add_step(*component, with_types_of(*component, *types)));
            }
        }
        // A copy, since the list grows.
        const auto steps = plan_.steps;
        StepsByName by_name;
        for (const auto& step : steps) {
            by_name[step.from->name] = &step;
        }
        for (const Component* component : all) {
            if (component->recipe && !settled_.contains(component)) {
                auto followed = follow_components(*component, by_name, plan_.template_losses);
                ECSD_TRY(followed);
                ECSD_TRY(add_step(*component, std::move(*followed)));
            }
        }
        note_ring_losses(given);
        name_the_renamed();
        std::ranges::sort(plan_.steps, {}, [](const MigrationStep& step) { return step.from->id; });
        return std::move(plan_);
    }

private:
    /// Returns those whose types others may have to follow, with only the `was` that applies.
    Result<std::vector<Component>> pair_with_predecessors(std::span<const Component> given) {
        auto candidates = catalog_.all();
        std::erase_if(candidates,
                      [&](const Component* component) { return settled_.contains(component); });
        std::vector<std::string_view> before;
        before.reserve(candidates.size());
        for (const Component* component : candidates) {
            before.push_back(component->name);
        }
        // One that is given twice must be the same, which defining it will show.
        std::set<std::string_view> seen;
        std::vector<std::size_t> places;
        std::vector<NameAndWas> after;
        for (std::size_t place = 0; place < given.size(); ++place) {
            if (seen.insert(given[place].name).second) {
                places.push_back(place);
                after.push_back({given[place].name, given[place].was});
            }
        }
        const auto matches = match_renamed(before, after);
        ECSD_TRY(matches);

        std::vector<Component> types;
        for (std::size_t i = 0; i < places.size(); ++i) {
            Component component = given[places[i]];
            const Component* from = (*matches)[i] ? candidates[*(*matches)[i]] : nullptr;
            component.was = from != nullptr && from->name != component.name ? from->name : "";
            if (from == nullptr) {
                plan_.added.push_back(places[i]);
            } else {
                settled_.insert(from);
                ECSD_TRY(add_step(*from, component));
            }
            if (!component.recipe && (!component.was.empty() || !catalog_.agrees_with(component))) {
                types.push_back(std::move(component));
            }
        }
        return types;
    }

    Result<void> add_step(const Component& from, Component to) {
        if (from.name == to.name && !difference(from, to)) {
            return {};
        }
        ECSD_TRY(check_description(to));
        auto conversion = Conversion::plan(from, to);
        if (!conversion) {
            return failure(ErrorCode::definition_conflict,
                           "{} is already defined differently, and no migration can convert it: {}",
                           from.name, conversion.error().message);
        }
        const bool takes_new_id = conversion->converts() || from.name != to.name;
        to.id = takes_new_id ? ComponentId{static_cast<std::uint32_t>(plan_.id_bound++)} : from.id;
        to.revision = from.revision + (takes_new_id ? 1 : 0);
        to.short_name =
            without_namespace(from.name) == without_namespace(to.name) ? from.short_name : "";
        plan_.steps.push_back({&from, std::move(to), std::move(*conversion)});
        return {};
    }

    void note_ring_losses(std::span<const Component> given) {
        StepsByName by_new_name;
        for (const auto& step : plan_.steps) {
            if (step.to) {
                by_new_name[step.to->name] = &step;
            }
        }
        for (std::size_t place = 0; place < given.size(); ++place) {
            if (!given[place].recipe || std::ranges::binary_search(plan_.added, place)) {
                continue;
            }
            for (const auto& member : given[place].recipe->members) {
                const auto step = by_new_name.find(member.component);
                auto loss = step != by_new_name.end() ? ring_loss(*step->second, member) : "";
                if (!loss.empty()) {
                    plan_.template_losses.push_back(
                        {given[place].name, member.component, std::move(loss)});
                }
            }
        }
    }

    /// A new name's short form is its own unless something else goes on using it.
    void name_the_renamed() {
        std::set<const Component*> replaced;
        std::set<std::string, std::less<>> taken;
        for (const auto& step : plan_.steps) {
            replaced.insert(step.from);
            if (step.to) {
                taken.insert({step.to->name, step.to->short_name});
            }
        }
        for (auto& step : plan_.steps) {
            if (!step.to || step.to->name == step.from->name || !step.to->short_name.empty()) {
                continue;
            }
            const std::string short_name(without_namespace(step.to->name));
            const auto* holder = catalog_.try_find(short_name);
            const bool is_held =
                holder != nullptr && holder->short_name == short_name && !replaced.contains(holder);
            if (!is_held && (short_name == step.to->name || taken.insert(short_name).second)) {
                step.to->short_name = short_name;
            }
        }
    }

    const Catalog& catalog_;
    MigrationPlan plan_;
    /// Those that were given or undefined.
    std::set<const Component*> settled_;
};

}  // namespace

Result<MigrationPlan> MigrationPlan::make(const Catalog& catalog, std::span<const Component> given,
                                          std::span<const Component* const> undefined) {
    return MigrationPlanner(catalog).make(given, undefined);
}

Result<Catalog> MigrationPlan::applied_to(const Catalog& catalog) const {
    BitSet replaced;
    std::vector<const Component*> successors;
    for (const Step& step : steps) {
        replaced.set(index_of(step.from->id));
        if (step.to) {
            successors.push_back(&*step.to);
        }
    }
    return with_successors(catalog, replaced, std::move(successors), id_bound);
}

Result<void> MigrationPlan::check_undisturbing() const {
    constexpr std::size_t max_listed_changes = 20;
    const auto needs_migration = [](const Step& step) {
        return step.disturbs() || step.conversion->attributes_need_migration();
    };
    if (std::ranges::none_of(steps, needs_migration)) {
        return {};
    }
    std::string differences;
    std::size_t count = 0;
    for (const auto& step : steps) {
        if (!needs_migration(step)) {
            continue;
        }
        std::string list;
        for (const auto& text : step.conversion->changes()) {
            if (++count <= max_listed_changes) {
                list += (list.empty() ? "" : "; ") + text;
            }
        }
        if (!list.empty()) {
            differences +=
                fmt::format("{} is already defined differently: {}. ", step.from->name, list);
        }
    }
    if (count > max_listed_changes) {
        differences += fmt::format("There are {} more differences. ", count - max_listed_changes);
    }
    return failure(ErrorCode::definition_conflict,
                   "{}To convert what is stored, use `ecsctl define --migrate`", differences);
}

Result<Catalog> with_successors(const Catalog& old, const BitSet& replaced,
                                std::vector<const Component*> successors, std::size_t id_bound) {
    for (const Component* component : old.all()) {
        if (!replaced.test(index_of(component->id))) {
            successors.push_back(component);
        }
    }
    std::ranges::sort(successors, {}, &Component::id);
    Catalog catalog;
    for (const Component* component : successors) {
        ECSD_TRY(catalog.adopt(*component));
    }
    catalog.skip_to(std::min(std::max(id_bound, old.id_bound()), max_component_ids));
    return catalog;
}

}  // namespace ecsd
