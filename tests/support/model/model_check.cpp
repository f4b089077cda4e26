#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <tuple>

#include <fmt/format.h>

#include "support/model/model_components.hpp"
#include "support/model/model_world.hpp"

namespace ecsd::model {
namespace {

/// No test has this many entities, and no forged handle has these slots.
constexpr std::uint32_t first_stand_in_slot = 0x7000'0000;

/// A refusal does not say which handles it would have issued, so any unused ones stand in.
Handles issued_handles(const Request& request, const Reply& reply) {
    Handles handles;
    for (std::size_t i = 0; i < request.size(); ++i) {
        const auto* spawn = std::get_if<Spawn>(&request[i]);
        for (std::uint32_t row = 0; spawn != nullptr && row < spawn->count; ++row) {
            const bool is_given = i < reply.answers.size() && row < reply.answers[i].rows.size();
            const auto slot = first_stand_in_slot + static_cast<std::uint32_t>(handles.size());
            handles.push_back(is_given ? reply.answers[i].rows[row].entity : Entity{slot, 1});
        }
    }
    return handles;
}

std::string check_fresh(const World& world, const Handles& handles) {
    std::set<Entity> seen;
    for (const Entity entity : handles) {
        if (entity.generation % 2 == 0 || world.entities.contains(entity) ||
            world.gone.contains(entity) || !seen.insert(entity).second) {
            return fmt::format("{} should not have been issued", to_string(entity));
        }
    }
    return {};
}

std::string verdict(const Reply& reply) {
    if (!reply.error) {
        return fmt::format("{} results at sequence {}", reply.answers.size(), reply.sequence);
    }
    return fmt::format("{} in command {} at sequence {}", to_string(reply.error->code),
                       reply.error->command ? std::to_string(*reply.error->command) : "none",
                       reply.sequence);
}

std::string spelled(const Row& row) {
    auto text = fmt::format("{} \"{}\"", to_string(row.entity), row.name);
    for (const auto& [id, bytes] : row.values) {
        text += fmt::format(" {}:", id);
        for (const auto byte : bytes) {
            text += fmt::format("{:02x}", byte);
        }
        if (row.capacities.contains(id)) {
            text += fmt::format(" in a ring of {}", row.capacities.at(id));
        }
        if (row.sizes.contains(id)) {
            text += fmt::format(" out of {}", row.sizes.at(id));
        }
    }
    return row.ttl_us == -1 ? text : fmt::format("{} for {} us", text, row.ttl_us);
}

bool has_no_order(const Command& command) {
    if (const auto* get = std::get_if<Get>(&command); get != nullptr && get->dependents) {
        return true;
    }
    return std::visit(
        [](const auto& action) {
            if constexpr (requires { action.target; }) {
                return std::holds_alternative<Filter>(action.target);
            } else if constexpr (requires { action.order; }) {
                return action.order.text.empty();
            }
            return false;
        },
        command);
}

/// Without an order, `wanted` is sorted by handle, and the rows may be any different ones of it.
std::string check_rows(std::span<const Row> wanted, const std::vector<Row>& rows, bool ordered) {
    std::vector<bool> seen(wanted.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t at =
            ordered ? i
                    : std::ranges::lower_bound(wanted, rows[i].entity, {}, &Row::entity) -
                          wanted.begin();
        if (at >= wanted.size() || seen[at]) {
            return fmt::format("row {} is one too many: {}", i, spelled(rows[i]));
        }
        if (rows[i] != wanted[at]) {
            return fmt::format("row {} is {}, not {}", i, spelled(rows[i]), spelled(wanted[at]));
        }
        seen[at] = true;
    }
    return {};
}

std::vector<Skip> without_order(std::vector<Skip> skipped) {
    std::ranges::sort(skipped, {}, &Skip::entity);
    for (auto& skip : skipped) {
        skip.index = 0;
    }
    return skipped;
}

bool same_description(const Component& left, const Component& right) {
    return left.name == right.name && left.short_name == right.short_name && left.id == right.id &&
           left.revision == right.revision && same_definition(left, right);
}

bool same_skip(const Skip& told, Skip wanted) {
    wanted.code = wanted.code == any_cause ? told.code : wanted.code;
    return told == wanted;
}

std::string check_groups(const std::vector<GroupColumn>& wanted,
                         const std::vector<GroupColumn>& columns) {
    const auto heading = [](const GroupColumn& column) {
        return std::tuple{column.name, column.is_text ? FieldType::boolean : column.type,
                          column.is_text, column.enumeration, column.values.size()};
    };
    if (!std::ranges::equal(wanted, columns, {}, heading, heading)) {
        return "the columns differ";
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        for (std::size_t group = 0; group < wanted[i].values.size(); ++group) {
            const Scalar& told = columns[i].values[group];
            const Scalar& real = wanted[i].values[group];
            const auto margin = wanted[i].margins[group];
            const bool is_near = told.kind == Scalar::Kind::real &&
                                 (std::isinf(margin) || std::abs(told.real - real.real) < margin);
            if (!is_near && (sorts_before(told, real) || sorts_before(real, told))) {
                return fmt::format("{} of group {} is {}, not {}", wanted[i].name, group,
                                   told.spelled(), real.spelled());
            }
        }
    }
    return {};
}

/// A query with a limit may stop before it has met all matches.
bool is_explained(const Query* query, const Answer& wanted, const Answer& answer) {
    if (!wanted.explanation || !answer.explanation) {
        return !wanted.explanation && !answer.explanation;
    }
    const auto& [steps, visited, matched] = *answer.explanation;
    const bool only_counts = answer.explanation->index_step().starts_with("count");
    return (visited >= matched || only_counts) && matched <= wanted.explanation->matched &&
           (matched == wanted.explanation->matched || (query != nullptr && query->limit >= 0));
}

/// The texts of a command, to show beside a problem.
std::string texts_of(const Command& command) {
    std::string texts;
    const auto add = [&](const std::string& text) { texts += text.empty() ? "" : "\n" + text; };
    const auto add_all = [&](const auto& action) {
        if constexpr (requires { action.target; }) {
            const auto* filter = std::get_if<Filter>(&action.target);
            add(filter != nullptr ? filter->condition : "");
        }
        if constexpr (requires { action.filter; }) {
            add(action.filter.condition);
        }
        if constexpr (requires { action.order; }) {
            add(action.order.text);
        } else if constexpr (requires { action.assignments; }) {
            add(action.assignments);
        } else if constexpr (requires { action.by; }) {
            add(action.by.text);
            add(action.aggregates.text);
        } else if constexpr (requires { action.allow_loss; }) {
            add("a migration of " + action.component.name);
        }
    };
    std::visit(add_all, command);
    return texts;
}

std::string check_answer(const Command& command, const Answer& wanted, const Answer& answer) {
    const bool ordered = !has_no_order(command);
    // That of a migration is the number of lines in its plan.
    if (answer.count != wanted.count && !std::holds_alternative<Migrate>(command)) {
        return fmt::format("the count is {}, not {}", answer.count, wanted.count);
    }
    if (answer.rows.size() != (wanted.rows.empty() ? 0 : wanted.count)) {
        return fmt::format("there are {} rows for a count of {}", answer.rows.size(), wanted.count);
    }
    if (ordered ? !std::ranges::equal(answer.skipped, wanted.skipped, same_skip)
                : without_order(answer.skipped) != without_order(wanted.skipped)) {
        return "the skipped targets differ";
    }
    if (!std::ranges::equal(answer.descriptions, wanted.descriptions, same_description)) {
        return "the descriptions differ";
    }
    if (answer.hash.size() != (std::holds_alternative<Hash>(command) ? 32 : 0)) {
        return fmt::format("the hash is \"{}\"", answer.hash);
    }
    const auto* query = std::get_if<Query>(&command);
    if (!is_explained(query, wanted, answer)) {
        return "the explanation is wrong";
    }
    const auto passed = query != nullptr && ordered && !answer.rows.empty() ? query->offset : 0;
    return check_groups(wanted.groups, answer.groups) +
           check_rows(std::span{wanted.rows}.subspan(passed), answer.rows, ordered);
}

}  // namespace

std::string compare_replies(const Request& request, Reply wanted, const Reply& reply) {
    if (wanted.error && reply.error && wanted.other_faults.contains(reply.error->code)) {
        wanted.error->code = reply.error->code;
    }
    if (wanted.error && reply.error && wanted.error->command == request.size()) {
        wanted.error->command = reply.error->command;  // A server names the one at fault, or none.
    }
    if (verdict(reply) != verdict(wanted)) {
        auto problem = fmt::format("expected {}, but got {} {}", verdict(wanted), verdict(reply),
                                   reply.error ? reply.error->message : "");
        for (const Command& command : request) {
            problem += texts_of(command);
        }
        return problem;
    }
    for (std::size_t i = 0; i < wanted.answers.size(); ++i) {
        const auto problem = check_answer(request[i], wanted.answers[i], reply.answers[i]);
        if (!problem.empty()) {
            return fmt::format("command {}: {}{}", i, problem, texts_of(request[i]));
        }
    }
    return {};
}

std::string check_reply(World& world, const Request& request, const Reply& reply) {
    const auto handles = issued_handles(request, reply);
    if (auto problem = check_fresh(world, handles); !problem.empty()) {
        return problem;
    }
    return compare_replies(request, predict(world, request, handles, reply.sequence), reply);
}

}  // namespace ecsd::model
