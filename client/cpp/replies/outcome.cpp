#include <utility>

#include <ecsd/detail/outcome.hpp>

namespace ecsd::detail {
namespace {

template <class Output>
Output take(Outcome& outcome) {
    return std::move(std::get<Output>(outcome.output));
}

}  // namespace

void to_nothing(Outcome&& /*outcome*/) {}

bool to_flag(Outcome&& outcome) {
    return outcome.count != 0;
}

std::uint64_t to_count(Outcome&& outcome) {
    return outcome.count;
}

Applied to_applied(Outcome&& outcome) {
    return {outcome.count, std::move(outcome.skipped)};
}

Entity to_entity(Outcome&& outcome) {
    return take<std::vector<Chunk>>(outcome).at(0).entities[0];
}

std::vector<Entity> to_entities(Outcome&& outcome) {
    std::vector<Entity> entities;
    entities.reserve(outcome.count);
    for (const Chunk& chunk : take<std::vector<Chunk>>(outcome)) {
        entities.insert(entities.end(), chunk.entities.begin(), chunk.entities.end());
    }
    return entities;
}

RawRows to_rows(Outcome&& outcome) {
    return {outcome.count, take<std::vector<Chunk>>(outcome), std::move(outcome.skipped)};
}

Groups to_groups(Outcome&& outcome) {
    return take<Groups>(outcome);
}

Explanation to_explanation(Outcome&& outcome) {
    return take<Explanation>(outcome);
}

Defined to_defined(Outcome&& outcome) {
    return {outcome.count, take<std::vector<Component>>(outcome)};
}

Migrated to_migrated(Outcome&& outcome) {
    auto migrated = take<Migrated>(outcome);
    migrated.count = outcome.count;
    return migrated;
}

std::vector<Component> to_components(Outcome&& outcome) {
    return take<std::vector<Component>>(outcome);
}

std::string to_hash(Outcome&& outcome) {
    return take<std::string>(outcome);
}

Statistics to_statistics(Outcome&& outcome) {
    return *take<std::shared_ptr<const Statistics>>(outcome);
}

LogLines to_log_lines(Outcome&& outcome) {
    return take<LogLines>(outcome);
}

}  // namespace ecsd::detail
