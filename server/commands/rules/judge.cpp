#include "commands/rules/judge.hpp"

#include <algorithm>
#include <string>

#include <ecsd/bit_set.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "commands/actions/references.hpp"
#include "commands/rules/breaches.hpp"

namespace ecsd::commands {
namespace {

/// Whether it has despawned anything, or changed a component with a key, a relation or an index.
bool bears_on_indexes(const world::Transaction& transaction) {
    const Catalog& catalog = transaction.world().catalog();
    for (const auto& change : transaction.ruled_changes().all()) {
        if (!catalog.contains(change.component) ||
            std::ranges::any_of(catalog.rules(change.component).fields, &Rule::is_indexed)) {
            return true;
        }
    }
    bool has_despawned = false;
    transaction.for_each_despawned(
        [&](Entity /*gone*/, world::DespawnCause /*cause*/) { has_despawned = true; });
    return has_despawned;
}

}  // namespace

// A migration judges every value of a component that it replaces.
std::span<const Rule> Judge::rules_written_by(const Change& change) const {
    const Catalog& catalog = context_.world.catalog();
    if (change.kind != world::RuledChanges::Kind::written || !catalog.contains(change.component)) {
        return {};
    }
    const auto is_written = [&](const Rule& rule) { return change.part.overlaps(rule.field); };
    const auto& rules = catalog.rules(change.component).fields;
    const auto first = std::ranges::find_if(rules, is_written);
    return {first, std::find_if_not(first, rules.end(), is_written)};
}

Result<void> Judge::judge_bounds(std::uint32_t command) {
    for (const Change& change : changes_.all().subspan(commands_.size())) {
        commands_.push_back(command);
        for (const Rule& rule : rules_written_by(change)) {
            ECSD_TRY(rule.is_bounded() ? judge_bound(change, rule) : Result<void>{});
        }
    }
    return {};
}

Result<void> Judge::judge_bound(const Change& change, const Rule& rule) const {
    const world::World& world = context_.world;
    context_.work.spend(change.slot_count * std::max(rule.field.length, 1U));
    for (const auto slot : changes_.slots_of(change)) {
        const auto* cell = world.is_live(slot) ? world.cell(slot, change.component) : nullptr;
        if (const auto number = cell != nullptr ? first_out_of_bounds(rule, cell) : std::nullopt) {
            return discreetly(
                change.component,
                out_of_bounds(context_, rule, world.entities().handle_at(slot), *number));
        }
    }
    return {};
}

Result<void> Judge::judge_keys_and_relations(std::optional<std::uint32_t>& command) {
    if (!bears_on_indexes(transaction_)) {
        return {};
    }
    transaction_.refresh_indexes();
    // Newest first, so that a refusal names the command that wrote the value which stands.
    for (auto place = commands_.size(); place-- > 0;) {
        const Change& change = changes_.all()[place];
        command = commands_[place];
        for (const Rule& rule : rules_written_by(change)) {
            if (rule.policy) {
                ECSD_TRY(judge_targets(change, {context_.world, change.component, rule}));
            }
            if (rule.is_unique) {
                ECSD_TRY(judge_key(change, rule));
            }
        }
    }
    ECSD_TRY(judge_linked(command));
    command.reset();
    return judge_despawned();
}

Result<void> Judge::judge_key(const Change& change, const Rule& rule) const {
    const auto& index = context_.world.indexes().ordered(change.component, rule);
    for (const auto slot : changes_.slots_of(change)) {
        context_.work.spend(1);
        const auto key = context_.world.is_live(slot) ? index.key_in(slot) : std::nullopt;
        if (!key || (rule.kind == ComponentKind::text && key->text.empty())) {
            continue;
        }
        if (const auto sharers = index.find(*key); sharers.size() > 1) {
            return discreetly(change.component, duplicate(change, index, slot, sharers));
        }
    }
    return {};
}

Error Judge::duplicate(const Change& change, const world::OrderedIndex& index, std::uint32_t slot,
                       world::Ranks sharers) const {
    BitSet written;
    for (const Change& other : changes_.all()) {
        if (other.component == change.component && other.part.overlaps(index.rule().field)) {
            for (const auto one : changes_.slots_of(other)) {
                written.set(one);
            }
        }
    }
    auto holder = index.slot_at(sharers.begin + (index.slot_at(sharers.begin) == slot ? 1 : 0));
    index.for_each(sharers, [&](std::uint32_t one) { holder = written.test(one) ? holder : one; });

    OwnedValue value;
    context_.world.read(slot, change.component, value);
    const auto key = fmt::format("{} {}", index.rule().path, key_text(index.rule(), value.bytes));
    return written.test(holder)
               ? failure(ErrorCode::duplicate_key, "the request gives {} to both {} and {}", key,
                         label_of(holder), label_of(slot))
               : failure(ErrorCode::duplicate_key, "{} is taken by {}", key, label_of(holder));
}

Result<void> Judge::judge_targets(const Change& change, const Relation& relation) const {
    const world::World& world = context_.world;
    for (const auto slot : changes_.slots_of(change)) {
        Entity dead;
        std::size_t count = 1;
        if (world.is_live(slot)) {
            relation.for_each_target(slot, [&](Entity target) {
                dead = dead || world.entities().contains(target) ? dead : target;
                ++count;
            });
        }
        if (dead) {
            return dangling(relation, slot, dead);
        }
        context_.work.spend(count);
    }
    return {};
}

Result<void> Judge::judge_linked(std::optional<std::uint32_t>& command) const {
    const world::World& world = context_.world;
    for (const auto& [collection, target, change] : changes_.linked()) {
        const Rule* rule = world.catalog().contains(collection)
                               ? world.catalog().rules(collection).at(0)
                               : nullptr;
        if (rule == nullptr || world.entities().contains(target)) {
            continue;
        }
        const Relation relation{world, collection, *rule};
        if (const auto holders = relation.index().find(world::IndexKey::of(target));
            holders.size() > 0) {
            command = commands_[change];
            return dangling(relation, relation.index().slot_at(holders.begin), target);
        }
    }
    return {};
}

Result<void> Judge::judge_despawned() const {
    Result<void> verdict;
    for (const Relation& relation : relations_of(context_.world)) {
        if (relation.policy() != Policy::refuse || relation.index().size() == 0) {
            continue;
        }
        const auto& index = relation.index();
        transaction_.for_each_despawned([&](Entity gone, world::DespawnCause /*cause*/) {
            context_.work.spend(1);
            if (const auto holders = index.find(world::IndexKey::of(gone));
                holders.size() > 0 && verdict) {
                verdict = dangling(relation, index.slot_at(holders.begin), gone);
            }
        });
    }
    return verdict;
}

Error Judge::dangling(const Relation& relation, std::uint32_t slot, Entity target) const {
    if (relation.policy() != Policy::refuse || !context_.transaction.has_despawned(target)) {
        return discreetly(
            relation.component,
            failure(ErrorCode::dangling_reference,
                    "{} of {} must point at a live entity, or be null: {}", relation.rule.path,
                    label_of(slot), bad_handle_error(context_, target).message));
    }
    const auto others = relation.index().find(world::IndexKey::of(target)).size() - 1;
    return discreetly(
        relation.component,
        failure(ErrorCode::still_referenced,
                "{} cannot be despawned, because {} of {} points at it{}, and its policy is "
                "refuse",
                to_string(target), relation.rule.path, label_of(slot),
                others > 0 ? fmt::format(" (as do {} more)", others) : ""));
}

// A despawn reaches components that its token may not read.
Error Judge::discreetly(ComponentId component, Error refusal) const {
    if (!context_.sight.reads(component)) {
        refusal.message = fmt::format(
            "the request would break a rule of a component that the token {} may not read",
            in_quotes(context_.rights.token));
    }
    return refusal;
}

std::string Judge::label_of(std::uint32_t slot) const {
    return entity_label(context_, context_.world.entities().handle_at(slot));
}

}  // namespace ecsd::commands
