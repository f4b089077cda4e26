#include <ecsd/flat_hash_map.hpp>

#include "base/failure.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/columns.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"
#include "commands/replies/handle_rows.hpp"

namespace ecsd::commands {
namespace {

using EditKind = world::Edit::Kind;
using EditNumbers = world::Numbers<std::int64_t>;

/// An edit command as it came.
struct EditCommand {
    EditKind kind;
    TargetSpec target;
    /// One of these two.
    const wire::Column* column = nullptr;
    const wire::ComponentRef* component = nullptr;
    EditNumbers numbers{};

    bool takes_elements() const {
        return kind == EditKind::push || kind == EditKind::set_at || kind == EditKind::insert ||
               kind == EditKind::erase_value;
    }
    bool pops() const { return kind == EditKind::pop_oldest || kind == EditKind::pop_newest; }
};

Error edit_refusal(const Context& context, const world::Edit& edit, Entity entity,
                   std::size_t index, ErrorCode reason) {
    const auto& world = context.world;
    const auto id = edit.elements.component;
    const Component& component = world.catalog()[id];
    const auto* cell = world.cell(entity.slot, id);
    const auto size =
        cell != nullptr ? world.collections().elements(world.shape(id), cell).size() : 0;
    const auto whose = fmt::format("the {} of {}", component.name, entity_label(context, entity));
    switch (edit.kind) {
        case EditKind::push:
            return failure(ErrorCode::collection_full,
                           "{} has {} of at most {} elements, so it cannot take {} more", whose,
                           size, component.capacity,
                           edit.elements[index].size() / component.element.size());
        case EditKind::erase_value:
            return failure(ErrorCode::no_element, "{} does not hold that value", whose);
        case EditKind::insert:
            if (reason == ErrorCode::no_element) {
                return failure(reason, "{} cannot take an element at index {}: its length is {}",
                               whose, edit.numbers[index], size);
            }
            return failure(reason, "{} is full, at {} elements{}", whose, size,
                           component.is(CollectionKind::fixed_list)
                               ? ""
                               : ", so it would at once drop a new oldest one");
        case EditKind::set_at:
        case EditKind::erase_at:
            return failure(ErrorCode::no_element, "{} has no index {}: its length is {}", whose,
                           edit.numbers[index], size);
        case EditKind::pop_oldest:
        case EditKind::pop_newest:
            return size == 0 ? failure(ErrorCode::no_element, "{} is empty", whose)
                             : failure(ErrorCode::no_element,
                                       "{} cannot give {} elements: its length is {}", whose,
                                       edit.numbers[index], size);
        case EditKind::trim:
            break;
    }
    broken_invariant("no entity refuses a trim");
}

Result<void> check_edit(const EditCommand& command, const Component& component,
                        const world::Values& given) {
    const bool is_one_each =
        given.uniform ? given.data.size() == component.element.size() : given.offsets.empty();
    if (command.takes_elements() && command.kind != EditKind::push && !is_one_each) {
        return failure(
            ErrorCode::invalid_argument,
            "the column of {} must hold one element, of {} bytes, for each target or for all",
            component.name, component.element.size());
    }
    if (command.target.type == wire::Target::Filter &&
        (!given.uniform || command.numbers.size() > 1)) {
        return per_entity_for_filter("an element or a number each");
    }
    const std::int64_t least = command.kind == EditKind::push ? -1 : 0;
    const bool are_lengths = command.kind == EditKind::push || command.kind == EditKind::trim;
    for (std::size_t i = 0; are_lengths && i < command.numbers.size(); ++i) {
        if (command.numbers[i] < least) {
            return failure(ErrorCode::invalid_argument, "a collection cannot keep {} elements",
                           command.numbers[i]);
        }
    }
    return {};
}

/// What finding a value, or opening or closing a gap, may have to go through.
void charge_for_search(Context& context, std::span<const Entity> entities,
                       const world::Edit& edit) {
    if (edit.kind != EditKind::erase_value && edit.kind != EditKind::erase_at &&
        edit.kind != EditKind::insert) {
        return;
    }
    const auto id = edit.elements.component;
    const auto& shape = context.world.shape(id);
    // By slot. An entity that is listed again has grown by then.
    FlatHashMap<std::uint32_t, std::size_t> inserted;
    for (const Entity entity : entities) {
        const std::size_t size = context.world.collections()
                                     .elements(shape, context.world.cell(entity.slot, id))
                                     .size() +
                                 (edit.kind == EditKind::insert ? inserted[entity.slot]++ : 0);
        context.work.spend(edit.kind == EditKind::erase_value
                               ? size
                               : size * shape.element_bytes / compared_bytes_per_row);
    }
}

Result<void> run_edit(Context& context, EditCommand command) {
    Columns columns(context, Use::write);
    if (command.takes_elements()) {
        ECSD_TRY(columns.add_elements(command.column));
        command.component = command.column->component();
    }
    const auto component = find_collection(context, command.component, Use::write);
    ECSD_TRY(component);
    const ComponentId id = (*component)->id;
    const auto given = [&] {
        return command.takes_elements() ? columns.values().front()
                                        : world::Values{.component = id, .uniform = true};
    };
    ECSD_TRY(check_edit(command, **component, given()));

    command.target.required = {&id, command.kind == EditKind::push ? 0U : 1U};
    auto targets = Targets::resolve(context, command.target);
    ECSD_TRY(targets);
    ECSD_TRY(columns.fit(targets->named()));
    if (command.kind != EditKind::erase_value) {
        ECSD_TRY(check_one_or_each(command.numbers.size(), targets->named(),
                                   command.kind == EditKind::trim ? "lengths" : "indexes"));
    }
    const auto edit = columns.scratch().without(world::Edit{command.kind, given(), command.numbers},
                                                targets->skipped_places());
    charge_for_search(context, targets->entities(), edit);

    world::Edited edited{.skips = command.target.skip, .keeps_removed = command.pops()};
    context.transaction.edit(targets->entities(), edit, edited);
    if (!edited.refused.empty() && !edited.skips) {
        const auto first = edited.refused.front();
        return edit_refusal(context, edit, targets->entities()[first], first,
                            edited.reasons.front());
    }
    targets->skip(edited.refused, edited.reasons);
    targets->report_skipped(context.reply);
    if (command.pops()) {
        write_popped(context.reply, ref_of(**component), targets->entities(), edited.removed);
    } else {
        context.reply.add(targets->entities().size());
    }
    return {};
}

}  // namespace

Result<void> run(Context& context, const wire::Push& command) {
    const std::int64_t keep = command.keep();
    return run_edit(context, {EditKind::push, target_of(command), command.column(), nullptr,
                              EditNumbers::of({&keep, 1})});
}

Result<void> run(Context& context, const wire::Pop& command) {
    const std::int64_t count = command.count();
    return run_edit(
        context, {command.newest() ? EditKind::pop_newest : EditKind::pop_oldest,
                  target_of(command), nullptr, command.component(), EditNumbers::of({&count, 1})});
}

Result<void> run(Context& context, const wire::Trim& command) {
    return run_edit(context, {EditKind::trim, target_of(command), nullptr, command.component(),
                              read_numbers(context, command.lengths())});
}

Result<void> run(Context& context, const wire::SetAt& command) {
    return run_edit(context, {EditKind::set_at, target_of(command), command.column(), nullptr,
                              read_numbers(context, command.indexes())});
}

Result<void> run(Context& context, const wire::Insert& command) {
    return run_edit(context, {EditKind::insert, target_of(command), command.column(), nullptr,
                              read_numbers(context, command.indexes())});
}

Result<void> run(Context& context, const wire::EraseAt& command) {
    return run_edit(context, {EditKind::erase_at, target_of(command), nullptr, command.component(),
                              read_numbers(context, command.indexes())});
}

Result<void> run(Context& context, const wire::EraseValue& command) {
    return run_edit(context, {EditKind::erase_value, target_of(command), command.column()});
}

}  // namespace ecsd::commands
