#include "support/model/model_world.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "support/model/model_execution.hpp"
#include "support/model/model_rules.hpp"
#include "support/model/model_templates.hpp"

namespace ecsd::model {
namespace {

bool looks_like_a_handle(const std::string& name) {
    return parse_entity(name).has_value();
}

/// The elements that are in a range's places.
Bytes within(const Bytes& all, std::size_t element_size, const ElementRange& range) {
    // A long double holds the sum of any two of these exactly.
    const std::size_t count = all.size() / element_size;
    const auto size = static_cast<long double>(count);
    const auto first = static_cast<long double>(range.first) + (range.first < 0 ? size : 0);
    const auto last = range.count == -1 ? size : first + static_cast<long double>(range.count);
    const auto at = [&](long double place) {
        return all.data() + static_cast<std::size_t>(std::clamp(place, 0.0L, size)) * element_size;
    };
    return {at(first), at(last)};
}

bool overflows(const std::vector<Write>& writes, std::size_t index) {
    return std::ranges::any_of(writes, [&](const Write& part) { return part.overflows(index); });
}

void check_ttls(const Numbers& ttls_us, std::size_t count) {
    require(ttls_us.size() == 1 || ttls_us.size() == count);
    require(std::ranges::all_of(ttls_us, [](auto ttl) { return ttl >= -1; }));
}

class Commands : private Execution {
public:
    using Execution::changed;
    using Execution::Execution;
    using Execution::judge_bounds;
    using Execution::judge_keys_and_relations;
    using Execution::may_have_changed;
    using Execution::other_faults;
    using Execution::roll_back;
    using Execution::unlinked;

    Answer operator()(const Define& command) {
        Answer answer;
        for (Component component : command.components) {
            if (component.recipe) {
                component.recipe =
                    std::make_shared<Recipe>(stored_recipe(world, *component.recipe));
            }
            const auto* known = world.component(component.name);
            if (known == nullptr) {
                const auto short_name = component.name.substr(component.name.rfind('.') + 1);
                component.short_name = world.component(short_name) != nullptr ? "" : short_name;
                component.id = ComponentId{static_cast<std::uint32_t>(world.components.size())};
                component.revision = 1;
                known = &world.components.emplace_back(component);
                ++answer.count;
                changed = true;
            } else if (known->recipe && component.recipe && *known->recipe != *component.recipe) {
                world.components[static_cast<std::size_t>(known->id)].recipe = component.recipe;
                ++answer.count;
                changed = true;
            }
            require(known->name == component.name && same_definition(*known, component),
                    ErrorCode::definition_conflict);
            answer.descriptions.push_back(*known);
        }
        if (answer.count > 0) {
            other_faults = faults_of_templates(world);
        }
        if (!other_faults.empty()) {
            require(false, *other_faults.begin());
        }
        return answer;
    }

    Answer operator()(const Describe& command) {
        Answer answer;
        for (const auto& name : command.names) {
            require(world.component(name) != nullptr, ErrorCode::unknown_component);
            answer.descriptions.push_back(*world.component(name));
        }
        if (command.names.empty()) {
            answer.descriptions = world.components;
            std::erase_if(answer.descriptions, [](const auto& each) { return each.revision == 0; });
        }
        answer.count = answer.descriptions.size();
        return answer;
    }

    Answer operator()(const Spawn& command) {
        Row initial;
        if (command.from_template) {
            initial = row_from_template(world, described(*command.from_template));
        }
        auto writes = read_columns(command.columns);
        for (auto& part : writes) {
            part.fit(command.count, planned);
        }
        for (std::uint32_t i = 0; i < command.count; ++i) {
            require(!overflows(writes, i), ErrorCode::collection_full);
        }
        require(!command.names || command.names->size() == command.count);
        require(!command.names || std::ranges::none_of(*command.names, looks_like_a_handle));
        Answer answer{command.count};
        for (std::uint32_t i = 0; i < command.count; ++i) {
            const Entity entity = initial.entity = spawn_next();
            edit(entity) = initial;
            for (const auto& part : writes) {
                write(part, entity, i);
            }
            rename(entity, command.names ? (*command.names)[i] : "");
            answer.rows.push_back({entity});
        }
        if (!command.ttls_us.empty()) {
            check_ttls(command.ttls_us, command.count);
            for (std::uint32_t i = 0; i < command.count; ++i) {
                set_ttl(answer.rows[i].entity, entry_for(command.ttls_us, i));
            }
        }
        return answer;
    }

    Answer operator()(const Despawn& command) {
        Answer answer;
        std::set<Entity> named;
        for (const auto& target : resolve(command.target, command.skip, {}, answer, cascaded)) {
            named.insert(target.entity);
        }
        answer.count = named.size();
        std::erase_if(named, [&](Entity entity) { return cascaded.erase(entity) > 0; });
        despawn_with_dependents({named.begin(), named.end()});
        return answer;
    }

    Answer operator()(const Set& command) {
        auto writes = read_columns(command.columns);
        Refs needed;
        std::set<std::uint32_t> seen;
        for (const auto& part : writes) {
            require(part.is_same_for_all() || !std::holds_alternative<Filter>(command.target));
            if (seen.insert(part.id()).second && part.is_field()) {
                needed.emplace_back(part.id(), part.component().revision);
            }
        }
        Answer answer;
        const auto live = resolve(command.target, command.skip, needed, answer);
        for (auto& part : writes) {
            part.fit(live.size() + answer.skipped.size(), planned);
        }
        std::vector<Resolved> targets;
        for (const auto& target : live) {
            if (overflows(writes, target.index)) {
                pass_over(target, ErrorCode::collection_full, command.skip, answer);
            } else {
                targets.push_back(target);
            }
        }
        for (const auto& part : writes) {
            for (const auto& [entity, index] : targets) {
                write(part, entity, index);
            }
        }
        answer.count = targets.size();
        return answer;
    }

    Answer operator()(const Remove& command) {
        check(command.components);
        Answer answer;
        for (const auto& [entity, index] : resolve(command.target, command.skip, {}, answer)) {
            for (const auto ref : command.components) {
                if (world.entities.at(entity).values.contains(ref.id)) {
                    edit(entity).values.erase(ref.id);
                    edit(entity).capacities.erase(ref.id);
                }
            }
            ++answer.count;
        }
        return answer;
    }

    Answer operator()(const Rename& command) {
        require(!std::holds_alternative<Filter>(command.target));
        Answer answer;
        const auto targets = resolve(command.target, command.skip, {}, answer);
        require(command.names.size() == targets.size() + answer.skipped.size());
        for (const auto& [entity, index] : targets) {
            require(!looks_like_a_handle(command.names[index]));
            if (world.entities.at(entity).name != command.names[index]) {
                rename(entity, "");
            }
        }
        for (const auto& [entity, index] : targets) {
            rename(entity, command.names[index]);
        }
        answer.count = targets.size();
        return answer;
    }

    Answer operator()(const Get& command) {
        const auto& selection = command.selection;
        check(selection);
        require(!command.dependents || selection.components.empty());
        Answer answer;
        for (const auto& [entity, index] :
             resolve(command.target, command.skip, selection.components, answer)) {
            answer.rows.push_back(select(entity, selection));
        }
        if (command.dependents) {
            const auto family = with_dependents(world, answer.entities());
            answer.rows.clear();
            for (const Entity entity : family) {
                answer.rows.push_back(select(entity, selection));
            }
        }
        answer.count = answer.rows.size();
        return answer;
    }

    Answer operator()(const Query& command) {
        require(command.limit >= -1);
        const auto selection = command.selection.value_or(Selection{});
        check(selection);
        auto filter = command.filter;
        std::ranges::copy(selection.components, std::back_inserter(filter.all_of));
        auto found = matches(filter);
        for (const Term& term : command.order.meaning) {
            check(term.value);
        }
        if (!command.order.meaning.empty()) {
            found = in_order(*this, found, command.order);
        }
        Answer answer{std::min<std::uint64_t>(
            found.size() - std::min<std::uint64_t>(found.size(), command.offset), command.limit)};
        for (std::size_t i = 0; command.selection && i < found.size(); ++i) {
            answer.rows.push_back(select(found[i], selection));
        }
        if (command.explain) {
            answer.explanation = {.matched = found.size()};
        }
        return answer;
    }

    Answer operator()(const Expect& command) {
        check(command.filter);
        Answer answer;
        for (const auto& [entity, index] : resolve(command.target, false, {}, answer)) {
            require(passes(world.entities.at(entity), command.filter),
                    ErrorCode::expectation_failed);
            ++answer.count;
        }
        check(Selection{.ranges = command.ranges});
        auto writes = read_columns(command.columns);
        const auto targets = resolve(command.target, false, {}, answer);
        for (auto& part : writes) {
            part.fit(targets.size(), planned);
        }
        for (const auto& [entity, index] : targets) {
            const Row row = select(entity, {.others = true, .ranges = command.ranges});
            for (const auto& part : writes) {
                Row written = row;
                part.apply(written, index);
                require(written == row, ErrorCode::expectation_failed);
            }
            require(!command.names || command.names->at(index) == world.entities.at(entity).name,
                    ErrorCode::expectation_failed);
        }
        return answer;
    }

    Answer operator()(const ExpectCount& command) {
        const auto most = static_cast<std::uint64_t>(command.at_most);
        require(command.at_most >= -1 && command.at_least <= most);
        const auto count = matches(command.filter).size();
        require(count >= command.at_least && count <= most, ErrorCode::expectation_failed);
        return {count};
    }

    Answer operator()(const Hash& /*command*/) { return {}; }

    Answer operator()(const SetTtl& command) {
        Answer answer;
        const auto targets = resolve(command.target, command.skip, {}, answer);
        const bool is_filter = std::holds_alternative<Filter>(command.target);
        check_ttls(command.ttls_us, is_filter ? 1 : targets.size() + answer.skipped.size());
        for (const auto& [entity, index] : targets) {
            set_ttl(entity, entry_for(command.ttls_us, index));
        }
        answer.count = targets.size();
        return answer;
    }

    Answer operator()(const Migrate& command) { return run_migration(*this, command); }
    Answer operator()(const Update& command) { return run_update(*this, command); }

    Answer operator()(const Aggregate& command) { return run_aggregate(*this, command); }

    template <class Edit>
    Answer operator()(const Edit& command) {
        return run_edit(*this, command);
    }

private:
    using Execution::check;

    void check(const Selection& selection) const {
        check(selection.components);
        check(selection.optional);
        for (const auto& range : selection.ranges) {
            require(described(range.component).kind == ComponentKind::collection);
            require(range.count >= -1);
        }
    }

    void set_ttl(Entity entity, std::int64_t ttl_us) {
        edit(entity).deadline =
            ttl_us == -1 ? 0 : std::max<std::int64_t>(1, world.now_us.value() + ttl_us);
    }

    void rename(Entity entity, const std::string& name) {
        if (world.entities.at(entity).name == name) {
            return;
        }
        require(!world.names.contains(name), ErrorCode::name_taken);
        world.names.erase(std::exchange(edit(entity).name, name));
        if (!name.empty()) {
            world.names[name] = entity;
        }
    }

    Row select(Entity entity, const Selection& selection) const {
        const Row& whole = world.entities.at(entity);
        Row row{entity, selection.names ? whole.name : ""};
        for (const auto& [id, bytes] : whole.values) {
            if (selection.others || std::ranges::count(selection.components, id, &Ref::id) > 0 ||
                std::ranges::count(selection.optional, id, &Ref::id) > 0) {
                row.values[id] = bytes;
                if (whole.capacities.contains(id)) {
                    row.capacities[id] = whole.capacities.at(id);
                }
            }
        }
        for (const auto& range : selection.ranges) {
            if (const auto found = row.values.find(range.component.id); found != row.values.end()) {
                const auto size = world.components[found->first].element.size();
                row.sizes[found->first] = static_cast<std::uint32_t>(found->second.size() / size);
                found->second = within(found->second, size, range);
            }
        }
        if (selection.ttls && whole.deadline != 0) {
            row.ttl_us = std::max<std::int64_t>(0, whole.deadline - world.now_us.value());
        }
        return row;
    }
};

}  // namespace

const Component* World::component(const std::string& name) const {
    const auto found = std::ranges::find_if(components, [&](const Component& each) {
        return each.name == name || each.short_name == name;
    });
    return found != components.end() ? &*found : nullptr;
}

Handles expire(World& world) {
    auto due = free_to_expire(world);
    if (!due.empty()) {
        Execution execution(world, {});
        execution.despawn_with_dependents(due);
        world.unlinked = execution.unlinked;
        ++world.sequence;
    }
    return due;
}

Reply predict(World& world, const Request& request, std::span<const Entity> spawned,
              std::uint64_t last_sequence) {
    if (world.expires_by_itself) {
        expire(world);
    }
    Commands commands(world, spawned);
    Reply reply;
    try {
        for (const auto& command : request) {
            auto answer = std::visit(commands, command);
            commands.judge_bounds();
            reply.answers.push_back(std::move(answer));
        }
        commands.judge_keys_and_relations();
        if (commands.changed || (commands.may_have_changed && world.sequence < last_sequence)) {
            world.unlinked = commands.unlinked;
            ++world.sequence;
        }
    } catch (const Exception& refusal) {
        commands.roll_back();
        reply.error = refusal.error();
        reply.error->command = static_cast<std::uint32_t>(reply.answers.size());
        reply.answers.clear();
        reply.other_faults = commands.other_faults;
    }
    reply.sequence = world.sequence;
    return reply;
}

}  // namespace ecsd::model
