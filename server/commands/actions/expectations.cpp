#include <algorithm>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "commands/actions/actions.hpp"
#include "commands/actions/columns.hpp"
#include "commands/actions/formulas.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"
#include "commands/replies/selection.hpp"
#include "commands/rights/permission.hpp"

namespace ecsd::commands {
namespace {

/// Says which part of a filter an entity fails.
Error mismatch(Context& context, const wire::Filter& filter, Entity entity) {
    const auto& world = context.world;
    const auto label = entity_label(context, entity);
    for (const bool wanted : {true, false}) {
        for (const auto* ref : elements(wanted ? filter.all_of() : filter.none_of())) {
            if (const ComponentId component{ref->id()};
                world.has(entity.slot, component) != wanted) {
                return failure(ErrorCode::expectation_failed, "expected {} {} have {}", label,
                               wanted ? "to" : "not to", world.catalog()[component].name);
            }
        }
    }
    return failure(ErrorCode::expectation_failed, "expected {} to match {}, but it does not", label,
                   in_quotes(view(filter.condition())));
}

/// Whether a live entity holds its part of `expected`, or just that within `range`.
bool holds_value(Context& context, Entity entity, const world::Values& expected, std::size_t index,
                 const ElementRange* range) {
    const auto& world = context.world;
    const world::Shape& shape = world.shape(expected.component);
    const std::byte* const cell = world.cell(entity.slot, expected.component);
    auto bytes = expected[index];
    context.work.spend(bytes.size() / compared_bytes_per_row);
    if (!shape.is_variable()) {
        return bytes.empty() ||
               std::memcmp(bytes.data(), cell + expected.offset, bytes.size()) == 0;
    }
    if (const auto capacity = expected.capacities[index];
        capacity != 0 && capacity != world::CollectionStore::length_of(shape, cell)) {
        return false;
    }
    const auto stored = world.collections().elements(shape, cell);
    const auto [first, count] = (range != nullptr ? *range : ElementRange{}).within(stored.size());
    bool is_same = bytes.size() == std::size_t{count} * shape.element_bytes;
    stored.for_each_piece(
        first, is_same ? count : 0, [&](const std::byte* piece, std::size_t size) {
            const auto piece_bytes = size * shape.element_bytes;
            is_same = is_same && std::memcmp(bytes.data(), piece, piece_bytes) == 0;
            bytes = bytes.subspan(piece_bytes);
        });
    return is_same;
}

Result<void> expect_values(Context& context, const wire::Expect& command,
                           std::span<const Entity> entities) {
    Columns columns(context, Use::read);
    ECSD_TRY(columns.add(command.columns()));
    if (command.target_type() == wire::Target::Filter && !columns.all_uniform()) {
        return per_entity_for_filter("a value each");
    }
    const auto ranges = read_ranges(context, command.ranges());
    ECSD_TRY(ranges);
    // A document that was stored before its vectors had keys is no longer in its normal form.
    const std::vector as_sent(columns.values().begin(), columns.values().end());
    ECSD_TRY(columns.fit(entities.size()));
    for (std::size_t column = 0; column < as_sent.size(); ++column) {
        const ComponentId component = as_sent[column].component;
        const auto* const range = find_range(*ranges, component);
        for (std::size_t i = 0; i < entities.size(); ++i) {
            if (!context.world.has(entities[i].slot, component)) {
                return failure(ErrorCode::expectation_failed, "expected {} to have {}",
                               entity_label(context, entities[i]),
                               context.world.catalog()[component].name);
            }
            if (!holds_value(context, entities[i], columns.values()[column], i, range) &&
                !holds_value(context, entities[i], as_sent[column], i, range)) {
                return failure(ErrorCode::expectation_failed,
                               "the {} of {} is not the value that was expected",
                               columns.label(column), entity_label(context, entities[i]));
            }
        }
    }
    return {};
}

Result<void> expect_names(Context& context, const wire::Expect& command,
                          std::span<const Entity> entities) {
    ECSD_TRY(check_names_right(context));
    if (command.target_type() == wire::Target::Filter) {
        return per_entity_for_filter("names");
    }
    const auto names = read_names(context, command.names(), entities.size());
    ECSD_TRY(names);
    for (std::size_t i = 0; i < entities.size(); ++i) {
        if (const auto name = (*names)[i]; name != context.world.names().of(entities[i].slot)) {
            return failure(ErrorCode::expectation_failed, "expected {} to have {}",
                           entity_label(context, entities[i]),
                           name.empty() ? "no name" : "the name " + in_quotes(name));
        }
    }
    return {};
}

/// Such as `of the entities with game.Enemy where "Health.hp > 0"`.
std::string matches_phrase(const Catalog& catalog, const wire::Filter* filter) {
    std::string phrase = "of the entities";
    if (filter == nullptr) {
        return phrase;
    }
    for (const bool wanted : {true, false}) {
        std::vector<std::string_view> names;
        for (const auto* ref : elements(wanted ? filter->all_of() : filter->none_of())) {
            names.emplace_back(catalog[ComponentId{ref->id()}].name);
        }
        phrase += names.empty() ? "" : (wanted ? " with " : " without ") + name_list(names);
    }
    const auto condition = view(filter->condition());
    return condition.empty() ? phrase : phrase + " where " + in_quotes(condition);
}

std::string bounds(std::uint64_t least, std::int64_t most) {
    if (most < 0) {
        return fmt::format("at least {}", least);
    }
    return std::cmp_equal(least, most) ? fmt::format("exactly {}", least)
                                       : fmt::format("from {} to {}", least, most);
}

}  // namespace

Result<void> run(Context& context, const wire::Expect& command) {
    const auto filter = read_filter(context, command.filter());
    ECSD_TRY(filter);
    const auto targets = Targets::resolve(context, {command.target_type(), command.target()});
    ECSD_TRY(targets);
    Entity first_mismatch;
    if (command.filter() != nullptr) {
        filter->test_each(targets->entities(), context.work, [&](Entity entity, bool matches) {
            first_mismatch = matches || first_mismatch ? first_mismatch : entity;
        });
    }
    if (first_mismatch) {
        return mismatch(context, *command.filter(), first_mismatch);
    }
    if (command.columns() != nullptr) {
        ECSD_TRY(expect_values(context, command, targets->entities()));
    }
    if (command.names() != nullptr) {
        ECSD_TRY(expect_names(context, command, targets->entities()));
    }
    context.reply.add(targets->entities().size());
    return {};
}

Result<void> run(Context& context, const wire::ExpectCount& command) {
    const auto most = static_cast<std::uint64_t>(command.at_most());
    if (command.at_most() < -1 || command.at_least() > most) {
        return failure(ErrorCode::invalid_argument, "no count is at least {} and at most {}",
                       command.at_least(), command.at_most());
    }
    const auto filter = read_filter(context, command.filter());
    ECSD_TRY(filter);
    const auto count =
        filter->for_each_batch(context.work, [](const query::Batch&) { return true; }).matched;
    if (count < command.at_least() || count > most) {
        return failure(ErrorCode::expectation_failed, "expected {} {}, but found {}",
                       bounds(command.at_least(), command.at_most()),
                       matches_phrase(context.world.catalog(), command.filter()), count);
    }
    context.reply.add(count);
    return {};
}

}  // namespace ecsd::commands
