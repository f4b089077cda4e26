#include "commands/rules/unlinking.hpp"

#include <cstdint>
#include <ranges>
#include <vector>

namespace ecsd::commands {
namespace {

/// An edit costs little in the index and the journal, but may move every element. A collection
/// that loses more than this is written anew.
constexpr std::size_t most_edits = 16;

world::Values null_handle_for(const Relation& relation) {
    static constexpr Entity null{};
    return {.component = relation.component,
            .offset = relation.rule.field.offset,
            .size = sizeof null,
            .uniform = true,
            .data = std::as_bytes(std::span{&null, 1})};
}

void unlink_elements(records::RecordedTransaction& transaction, const Relation& relation,
                     std::span<const Entity> holders, records::Causes causes, world::Budget& work,
                     const std::function<bool(Entity)>& is_lost) {
    const bool keeps_places = relation.policy() == Policy::clear;
    std::vector<Entity> edited;
    std::vector<Entity> edit_causes;
    std::vector<std::int64_t> edit_places;
    std::vector<Entity> kept;
    std::vector<std::pair<std::int64_t, Entity>> losses;
    for (std::size_t i = 0; i < holders.size(); ++i) {
        kept.clear();
        losses.clear();
        std::int64_t place = 0;
        relation.for_each_target(holders[i].slot, [&](Entity target) {
            const bool goes = target && is_lost(target);
            if (goes) {
                losses.emplace_back(place, target);
            }
            kept.insert(kept.end(), goes && !keeps_places ? 0 : 1, goes ? Entity{} : target);
            ++place;
        });
        work.spend(place);
        if (losses.size() > most_edits) {
            const world::Values whole{.component = relation.component,
                                      .uniform = true,
                                      .data = std::as_bytes(std::span{kept})};
            transaction.set(holders.subspan(i, 1), {&whole, 1},
                            causes.empty() ? causes : causes.subspan(i, 1));
            continue;
        }
        for (const auto& [lost_place, target] : losses | std::views::reverse) {
            edited.push_back(holders[i]);
            edit_places.push_back(lost_place);
            edit_causes.insert(edit_causes.end(), causes.empty() ? 0 : 1, target);
        }
    }
    const world::Edit edit{
        keeps_places ? world::Edit::Kind::set_at : world::Edit::Kind::erase_at,
        keeps_places ? null_handle_for(relation) : world::Values{relation.component, 0, 0, true},
        world::Numbers<std::int64_t>::of(edit_places)};
    world::Edited result;
    transaction.edit(edited, edit, result, edit_causes);
    invariant(result.refused.empty(), "an element that was just found can be edited");
}

}  // namespace

void unlink(records::RecordedTransaction& transaction, const Relation& relation,
            std::span<const Entity> holders, records::Causes causes, world::Budget& work,
            const std::function<bool(Entity)>& is_lost) {
    if (relation.rule.kind == ComponentKind::collection) {
        unlink_elements(transaction, relation, holders, causes, work, is_lost);
    } else {
        const auto null = null_handle_for(relation);
        transaction.set(holders, {&null, 1}, causes);
    }
}

}  // namespace ecsd::commands
