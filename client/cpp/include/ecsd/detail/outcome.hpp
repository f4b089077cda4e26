#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <ecsd/chunk.hpp>
#include <ecsd/cluster.hpp>
#include <ecsd/groups.hpp>
#include <ecsd/log_lines.hpp>
#include <ecsd/migration.hpp>
#include <ecsd/restoration.hpp>
#include <ecsd/statistics.hpp>

namespace ecsd::detail {

/// What the server answered to one command, checked against what the command asked for.
struct Outcome {
    using Output = std::variant<std::monostate, std::vector<Chunk>, std::vector<Component>,
                                std::string, std::shared_ptr<const Statistics>, LogLines,
                                std::shared_ptr<const Moment>, Backup, std::vector<std::byte>,
                                Migrated, Groups, Explanation, Restoration, Succession>;

    std::uint64_t count = 0;
    std::vector<Skipped> skipped;
    Output output;
};

/// Gives an outcome the type that its command returns.
template <class T>
using Convert = T (*)(Outcome&&);

void to_nothing(Outcome&& outcome);
bool to_flag(Outcome&& outcome);
std::uint64_t to_count(Outcome&& outcome);
Applied to_applied(Outcome&& outcome);
Entity to_entity(Outcome&& outcome);
std::vector<Entity> to_entities(Outcome&& outcome);
RawRows to_rows(Outcome&& outcome);
Groups to_groups(Outcome&& outcome);
Explanation to_explanation(Outcome&& outcome);
Defined to_defined(Outcome&& outcome);
Migrated to_migrated(Outcome&& outcome);
std::vector<Component> to_components(Outcome&& outcome);
std::string to_hash(Outcome&& outcome);
Statistics to_statistics(Outcome&& outcome);
LogLines to_log_lines(Outcome&& outcome);

}  // namespace ecsd::detail
