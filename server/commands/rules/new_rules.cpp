#include "commands/rules/new_rules.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <ecsd/flat_hash_map.hpp>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "commands/actions/references.hpp"
#include "commands/rules/breaches.hpp"
#include "commands/rules/unlinking.hpp"
#include "world/transaction/converted_values.hpp"

namespace ecsd::commands {
namespace {

/// Holds one value after another to one rule.
class RuleTrial {
public:
    RuleTrial(const Context& context, const Component& component, const Rule& rule)
        : context_(context), stale_{&component, rule} {}

    Result<void> add(Entity entity, std::span<const std::byte> value) {
        const Rule& rule = stale_.rule;
        if (const auto number =
                rule.is_bounded() ? first_out_of_bounds(rule, value.data()) : std::nullopt) {
            return failure(ErrorCode::out_of_bounds, "{} of {} is {}", rule.path,
                           entity_label(context_, entity), bound_phrase(rule, *number));
        }
        const auto own = rule.kind == ComponentKind::value
                             ? value.subspan(rule.field.offset, rule.field.size())
                             : value;
        if (rule.policy && note_if_stale(entity, own)) {
            return {};
        }
        const bool is_exempt =
            own.empty() || (rule.field.type == FieldType::handle && all_zeros(own));
        if (!rule.is_unique || is_exempt) {
            return {};
        }
        const auto [holder, is_first] = holders_.try_emplace(std::string(as_text(own)), entity);
        if (!is_first) {
            return failure(ErrorCode::duplicate_key, "{} cannot be unique: both {} and {} have {}",
                           rule.path, entity_label(context_, *holder),
                           entity_label(context_, entity), key_text(rule, value));
        }
        return {};
    }

    StaleReferences& stale() { return stale_; }

private:
    bool note_if_stale(Entity entity, std::span<const std::byte> handles) {
        for (std::size_t at = 0; at < handles.size(); at += sizeof(Entity)) {
            if (const auto target = load<Entity>(&handles[at]);
                target && !context_.world.entities().contains(target)) {
                stale_.first_target = stale_.holders.empty() ? target : stale_.first_target;
                stale_.holders.push_back(entity);
                return true;
            }
        }
        return false;
    }

    const Context& context_;
    StaleReferences stale_;
    /// By the bytes of their keys.
    FlatHashMap<std::string, Entity> holders_;
};

Result<void> try_values(Context& context, const MigrationPlan::Step& step,
                        std::span<RuleTrial> trials) {
    auto owners = context.world.owners(step.from->id);
    std::ranges::sort(owners);
    world::ConvertedValues converter(context.world, *step.from, *step.to, *step.conversion);
    for (std::span<const Entity> rest = owners; !rest.empty();) {
        const auto batch = converter.convert(rest);
        ECSD_TRY(batch);
        context.work.spend(batch->size() * trials.size());
        const auto values = converter.values();
        for (std::size_t i = 0; i < batch->size(); ++i) {
            for (RuleTrial& trial : trials) {
                ECSD_TRY(trial.add(rest[i], values[i]));
            }
        }
        rest = rest.subspan(batch->size());
    }
    return {};
}

}  // namespace

void StaleReferences::clear(Context& context) const {
    const world::World& world = context.world;
    unlink(context.transaction, {world, component->id, rule}, holders, {}, context.work,
           [&](Entity target) { return !world.entities().contains(target); });
}

Result<std::vector<StaleReferences>> check_new_rules(Context& context, const MigrationPlan& plan) {
    std::vector<StaleReferences> stale;
    for (const auto& step : plan.steps) {
        std::vector<RuleTrial> trials;
        for (const Rules rules = step.to ? *rules_of(*step.to) : Rules{};
             const Rule& rule : rules.fields) {
            if (rule.policy || rule.is_unique || rule.is_bounded()) {
                trials.emplace_back(context, *step.to, rule);
            }
        }
        if (!trials.empty()) {
            ECSD_TRY(try_values(context, step, trials));
        }
        for (RuleTrial& trial : trials) {
            if (!trial.stale().holders.empty()) {
                stale.push_back(std::move(trial.stale()));
            }
        }
    }
    return stale;
}

}  // namespace ecsd::commands
