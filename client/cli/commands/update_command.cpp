#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/commands/match_change.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/output/entity_output.hpp"
#include "cli/output/value_cell.hpp"
#include "cli/remote_world.hpp"
#include "expressions/syntax/lexer.hpp"
#include "notation/entity_listing.hpp"

namespace ecsd::cli {
namespace {

Result<void> update_matches(const Arguments& arguments, Output& output) {
    // Or else an unset shell variable in the place of ENTITY would mean every entity.
    if (!has_filter(arguments)) {
        return failure(ErrorCode::invalid_argument,
                       "update needs an ENTITY, or --with, --without or --where. For every entity "
                       "that has a component, give --with and its name");
    }
    if (!arguments.condition.empty() || arguments.skip || !arguments.show.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "--if, --skip and --show need an ENTITY; --where picks entities by a test");
    }
    const auto filter = filter_of(arguments);
    ECSD_TRY(filter);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto applied = client->update(*filter, arguments.operands.back());
    ECSD_TRY(applied);
    print_changed("Updated", applied->count, output);
    return {};
}

/// Text that cannot be read is left for the server to refuse.
bool reads_other_entities(const std::string& assignments) {
    using expressions::Token;
    const auto tokens = expressions::tokenize({expressions::Role::update_of_matches, assignments});
    const auto is_reach = [](const Token& token, const Token& next) {
        const auto calls = [&](std::string_view function) {
            return token.kind == Token::Kind::word && next.text == "(" &&
                   equal_ignoring_case(token.text, function);
        };
        return (token.kind == Token::Kind::symbol && token.text == "->") || calls("nearest") ||
               calls("under");
    };
    return tokens && std::ranges::adjacent_find(*tokens, is_reach) != tokens->end();
}

/// Handles and names take a command each, and two commands do not always act as one would.
Result<void> check_mix(const MixedTargets& targets, const Arguments& arguments) {
    const bool needs_one_command = reads_other_entities(arguments.operands.back()) ||
                                   std::ranges::any_of(arguments.parameters, &Parameter::is_list);
    if (needs_one_command && !targets.handles.empty() && !targets.names.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "an update with ->, nearest, under or a list takes its entities all by "
                       "handle or all by name");
    }
    return {};
}

Result<void> update_listed(Client& client, const MixedTargets& targets, const Selection& shown,
                           const Arguments& arguments, Output& output) {
    const auto& assignments = arguments.operands.back();
    const auto unable = if_unable(arguments);
    auto batch = client.batch();
    expect_condition(batch, targets.handles, arguments);
    expect_condition(batch, targets.names, arguments);
    // A list in the parameters has no values for a command with no targets.
    const auto update = [&](const auto& listed) {
        return listed.empty()
                   ? std::nullopt
                   : std::optional(batch.update(listed, assignments, arguments.parameters, unable));
    };
    const auto by_handle = update(targets.handles);
    const auto by_name = update(targets.names);
    std::vector<Promised<RawRows>> reads;
    std::optional<Promised<std::vector<Component>>> descriptions;
    if (!arguments.show.empty()) {
        reads = {batch.get_raw(targets.handles, shown, unable),
                 batch.get_raw(targets.names, shown, unable)};
        descriptions = batch.describe();
    }
    const auto reply = batch.execute();
    ECSD_TRY(reply);

    const Applied of_handles = by_handle ? (*reply)[*by_handle] : Applied{};
    const Applied of_names = by_name ? (*reply)[*by_name] : Applied{};
    print_skipped(targets.skipped(of_handles, of_names), output);
    if (reads.empty()) {
        print_changed("Updated", of_handles.count + of_names.count, output);
    }
    for (const auto& read : reads) {
        const auto listing = EntityListing::of((*reply)[read], (*reply)[*descriptions]);
        ECSD_TRY(listing);
        print_entities(client, *listing, whole_cell, output);
    }
    return {};
}

}  // namespace

Result<void> run_update(const Arguments& arguments, Output& output) {
    if (const auto& last = arguments.operands.back(); last.find('=') == std::string::npos) {
        return failure(ErrorCode::invalid_argument,
                       "{} assigns nothing. The assignments come last, as one argument in quotes, "
                       "such as 'Health.hp += 1'",
                       in_quotes(last));
    }
    const auto entities = std::span(arguments.operands).first(arguments.operands.size() - 1);
    if (entities.empty()) {
        return update_matches(arguments, output);
    }
    // With --skip it would pass for an unknown name, and the last one would be applied alone.
    for (const auto& entity : entities) {
        if (entity.find('=', entity.find('.')) != std::string::npos) {
            return failure(ErrorCode::invalid_argument,
                           "{} looks like an assignment. Assignments are one argument, with ; "
                           "between them. For an entity of that name, give its handle",
                           in_quotes(entity));
        }
    }
    if (has_filter(arguments)) {
        return entity_with_filter();
    }
    const auto targets = parse_targets(entities, arguments);
    ECSD_TRY(targets);
    ECSD_TRY(check_mix(*targets, arguments));
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto shown = selection_of(arguments, *client);
    ECSD_TRY(shown);
    return update_listed(*client, *targets, *shown, arguments, output);
}

}  // namespace ecsd::cli
