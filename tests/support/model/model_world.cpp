#include "model_world.hpp"

#include <algorithm>
#include <utility>

#include "model_execution.hpp"

namespace ecsd::model {
namespace {

bool looks_like_a_handle(const std::string& name) {
    return parse_entity(name).has_value();
}

bool same_fields(const Component& left, const Component& right) {
    return std::ranges::equal(parts_of(left), parts_of(right), [](const auto& a, const auto& b) {
        return a.name == b.name && a.type == b.type && a.offset == b.offset;
    });
}

class Commands : private Execution {
public:
    using Execution::changed;
    using Execution::Execution;
    using Execution::roll_back;

    Answer operator()(const Define& command) {
        Answer answer;
        for (Component component : command.components) {
            const auto* known = named_component(component.name);
            if (known == nullptr) {
                const auto short_name = component.name.substr(component.name.rfind('.') + 1);
                component.short_name = named_component(short_name) != nullptr ? "" : short_name;
                component.id = ComponentId{static_cast<std::uint32_t>(world.components.size())};
                component.revision = 1;
                known = &world.components.emplace_back(component);
                ++answer.count;
                changed = true;
            }
            require(known->name == component.name && known->sparse == component.sparse &&
                        same_fields(*known, component),
                    ErrorCode::definition_conflict);
            answer.descriptions.push_back(*known);
        }
        return answer;
    }

    Answer operator()(const Describe& command) {
        Answer answer;
        for (const auto& name : command.names) {
            require(named_component(name) != nullptr, ErrorCode::unknown_component);
            answer.descriptions.push_back(*named_component(name));
        }
        if (command.names.empty()) {
            answer.descriptions = world.components;
        }
        answer.count = answer.descriptions.size();
        return answer;
    }

    Answer operator()(const Spawn& command) {
        auto writes = read_columns(command.columns);
        fit(writes, command.count);
        require(!command.names || command.names->size() == command.count);
        Answer answer{command.count};
        for (std::uint32_t i = 0; i < command.count; ++i) {
            const Entity entity = spawn_next();
            write(writes, entity, i);
            rename(entity, command.names ? (*command.names)[i] : "");
            answer.rows.push_back({entity});
        }
        return answer;
    }

    Answer operator()(const Despawn& command) {
        Answer answer;
        for (const auto& [entity, index] : resolve(command.target, command.skip, {}, answer)) {
            if (world.entities.contains(entity)) {
                rename(entity, "");
                despawn(entity);
                ++answer.count;
            }
        }
        return answer;
    }

    Answer operator()(const Set& command) {
        auto writes = read_columns(command.columns);
        Refs needed;
        std::set<std::uint32_t> seen;
        for (const auto& part : writes) {
            require(part.uniform || !std::holds_alternative<Filter>(command.target));
            if (seen.insert(part.component).second && !part.field.name.empty()) {
                needed.emplace_back(part.component);
            }
        }
        Answer answer;
        const auto targets = resolve(command.target, command.skip, needed, answer);
        fit(writes, targets.size() + answer.skipped.size());
        for (const auto& [entity, index] : targets) {
            write(writes, entity, index);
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
        check(selection.components);
        check(selection.optional);
        Answer answer;
        for (const auto& [entity, index] :
             resolve(command.target, command.skip, selection.components, answer)) {
            answer.rows.push_back(select(entity, selection));
        }
        answer.count = answer.rows.size();
        return answer;
    }

    Answer operator()(const Query& command) {
        require(command.limit >= -1);
        const auto selection = command.selection.value_or(Selection{});
        check(selection.components);
        check(selection.optional);
        auto filter = command.filter;
        std::ranges::copy(selection.components, std::back_inserter(filter.all_of));
        const auto found = matches(filter);
        Answer answer{std::min<std::uint64_t>(
            found.size() - std::min<std::uint64_t>(found.size(), command.offset), command.limit)};
        for (std::size_t i = 0; command.selection && i < found.size(); ++i) {
            answer.rows.push_back(select(found[i], selection));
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

private:
    const Component* named_component(const std::string& name) const {
        const auto found = std::ranges::find_if(world.components, [&](const Component& component) {
            return component.name == name || component.short_name == name;
        });
        return found != world.components.end() ? &*found : nullptr;
    }

    void rename(Entity entity, const std::string& name) {
        if (world.entities.at(entity).name == name) {
            return;
        }
        require(!looks_like_a_handle(name));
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
            }
        }
        return row;
    }
};

}  // namespace

Reply predict(World& world, const Request& request, std::span<const Entity> spawned) {
    Commands commands(world, spawned);
    Reply reply;
    try {
        for (const auto& command : request) {
            reply.answers.push_back(std::visit(commands, command));
        }
        world.sequence += commands.changed ? 1 : 0;
    } catch (const Exception& refusal) {
        commands.roll_back();
        reply.error = refusal.error();
        reply.error->command = static_cast<std::uint32_t>(reply.answers.size());
        reply.answers.clear();
    }
    reply.sequence = world.sequence;
    return reply;
}

}  // namespace ecsd::model
