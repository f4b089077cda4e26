#include "model_execution.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "field.hpp"

namespace ecsd::model {
namespace {

constexpr ErrorCode no_fault = ErrorCode::unknown;

bool is_allowed(const EnumType& type, std::int64_t number) {
    std::int64_t flags = 0;
    for (const auto& declared : type.values) {
        flags |= declared.value;
    }
    return type.bit_flags
               ? (number & ~flags) == 0
               : number == 0 || std::ranges::count(type.values, number, &EnumValue::value) > 0;
}

}  // namespace

void require(bool holds, ErrorCode code) {
    if (!holds) {
        throw Exception({code});
    }
}

Execution::Execution(World& changing, std::span<const Entity> planned)
    : world(changing),
      planned_(planned),
      components_before_(changing.components.size()),
      names_before_(changing.names) {}

void Execution::check(const Refs& refs) const {
    for (const auto ref : refs) {
        require(ref.id < world.components.size(), ErrorCode::unknown_component);
        require(ref.revision == world.components[ref.id].revision, ErrorCode::schema_changed);
    }
}

void Execution::check(const Filter& filter) const {
    check(filter.all_of);
    check(filter.none_of);
    invariant(filter.condition.empty() == !filter.meaning, "a condition comes with its meaning");
    require(!filter.meaning || names_resolve(*filter.meaning, world.names),
            ErrorCode::unknown_name);
}

bool Execution::passes(const Row& row, const Filter& filter) const {
    const auto has = [&](Ref ref) { return row.values.contains(ref.id); };
    return std::ranges::all_of(filter.all_of, has) && std::ranges::none_of(filter.none_of, has) &&
           (!filter.meaning || holds(*filter.meaning, row.values, world.names));
}

Handles Execution::matches(const Filter& filter) const {
    check(filter);
    Handles found;
    for (const auto& [entity, row] : world.entities) {
        if (passes(row, filter)) {
            found.push_back(entity);
        }
    }
    return found;
}

// An unknown name is listed as null.
Handles Execution::listed(const Target& target) const {
    if (const auto* filter = std::get_if<Filter>(&target)) {
        return matches(*filter);
    }
    if (const auto* range = std::get_if<SpawnRange>(&target)) {
        require(std::size_t{range->first} + range->count <= spawned_);
        const auto part = planned_.subspan(range->first, range->count);
        return {part.begin(), part.end()};
    }
    if (const auto* names = std::get_if<Names>(&target)) {
        Handles named;
        for (const auto& name : *names) {
            named.push_back(world.names.contains(name) ? world.names.at(name) : Entity{});
        }
        return named;
    }
    return std::get<Handles>(target);
}

ErrorCode Execution::fault(Entity entity, const Refs& needed) const {
    if (!entity) {
        return ErrorCode::null_handle;
    }
    const auto found = world.entities.find(entity);
    if (found == world.entities.end()) {
        return world.gone.contains(entity) ? ErrorCode::stale_handle : ErrorCode::unissued_handle;
    }
    const auto has = [&](Ref ref) { return found->second.values.contains(ref.id); };
    return std::ranges::all_of(needed, has) ? no_fault : ErrorCode::missing_component;
}

std::vector<Execution::Resolved> Execution::resolve(const Target& target, bool skip,
                                                    const Refs& needed, Answer& answer) const {
    std::vector<Resolved> resolved;
    std::uint32_t index = 0;
    for (Entity entity : listed(target)) {
        if (is_pending(entity)) {
            require(entity.slot < spawned_);
            entity = planned_[entity.slot];
        }
        const auto code = !entity && std::holds_alternative<Names>(target) ? ErrorCode::unknown_name
                                                                           : fault(entity, needed);
        if (code == no_fault) {
            resolved.push_back({entity, index++});
        } else {
            require(skip, code);
            answer.skipped.push_back({entity, index++, code});
        }
    }
    return resolved;
}

std::vector<Execution::Write> Execution::read_columns(const std::vector<Column>& columns) const {
    std::vector<Write> writes;
    for (const auto& column : columns) {
        check(Refs{column.component});
        const Component& component = world.components[column.component.id];
        Field field{.type = FieldType::structure, .structure = component.layout};
        if (!column.field.empty()) {
            const auto parts = parts_of(component);
            const auto part = std::ranges::find(parts, column.field, &Field::name);
            require(part != parts.end());
            field = *part;
        }
        writes.push_back(
            {column.component.id, field, column.uniform || !component.layout, column.data});
    }
    return writes;
}

void Execution::fit(std::vector<Write>& writes, std::size_t count) const {
    for (auto& part : writes) {
        const auto size = part.field.size();
        require(part.data.size() == (part.uniform ? 1 : count) * size);
        const auto leaves = leaves_of(part.field);
        Bytes stored(part.data.size());
        for (std::size_t at = 0; at < stored.size(); at += size) {
            for (const auto& leaf : leaves) {
                normalise(leaf, &part.data[at + leaf.offset], &stored[at + leaf.offset]);
            }
        }
        part.data = std::move(stored);
    }
}

void Execution::normalise(const Field& leaf, const std::uint8_t* from, std::uint8_t* to) const {
    std::memcpy(to, from, leaf.size());
    if (leaf.type == FieldType::boolean) {
        *to = *from != 0 ? 1 : 0;
    } else if (leaf.type == FieldType::handle && is_pending(load<Entity>(from))) {
        require(load<Entity>(from).slot < planned_.size());
        store(to, planned_[load<Entity>(from).slot]);
    } else if (leaf.enumeration) {
        require(is_allowed(*leaf.enumeration,
                           load_integer(leaf.type, reinterpret_cast<const std::byte*>(from))));
    }
}

void Execution::write(const std::vector<Write>& writes, Entity entity, std::size_t index) {
    for (const auto& part : writes) {
        const auto size = part.field.size();
        if (size == 0 && world.entities.at(entity).values.contains(part.component)) {
            continue;
        }
        auto& bytes = edit(entity).values[part.component];
        bytes.resize(world.components[part.component].size());
        std::copy_n(part.data.data() + (part.uniform ? 0 : index * size), size,
                    bytes.data() + part.field.offset);
    }
}

Entity Execution::spawn_next() {
    const Entity entity = planned_[spawned_++];
    rows_before_.try_emplace(entity);
    world.entities[entity] = {entity};
    changed = true;
    return entity;
}

void Execution::despawn(Entity entity) {
    edit(entity);
    world.entities.erase(entity);
    world.gone.insert(entity);
}

Row& Execution::edit(Entity entity) {
    Row& row = world.entities.at(entity);
    rows_before_.try_emplace(entity, row);
    changed = true;
    return row;
}

void Execution::roll_back() {
    for (auto& [entity, row] : rows_before_) {
        world.gone.erase(entity);
        if (row) {
            world.entities[entity] = std::move(*row);
        } else {
            world.entities.erase(entity);
        }
    }
    world.names = names_before_;
    world.components.resize(components_before_);
}

}  // namespace ecsd::model
