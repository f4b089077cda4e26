#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/client.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/remote_world.hpp"
#include "history/printing/printer.hpp"
#include "history/search_codec.hpp"
#include "sheet/columns.hpp"

namespace ecsd::cli {
namespace {

/// How long a quiet search takes to notice that its own reader has gone.
constexpr std::chrono::milliseconds quiet_search_interval{250};

std::optional<std::string> if_given(const std::string& flag) {
    return flag.empty() ? std::nullopt : std::optional{flag};
}

std::optional<std::string> operand_at(const Arguments& arguments, std::size_t index) {
    return index < arguments.operands.size() ? std::optional{arguments.operands[index]}
                                             : std::nullopt;
}

Search search_in_range(Search::Kind kind, const Arguments& arguments) {
    return {.kind = kind, .since = if_given(arguments.since), .until = if_given(arguments.until)};
}

/// Nothing waits in a buffer while this waits for the server.
Result<void> print_events(EventStream& stream, events::Printer& printer) {
    while (!stream.is_done() && printer.is_open()) {
        auto event = stream.next(std::chrono::milliseconds::zero());
        if (event && !*event) {
            printer.flush();
            printer.check_reader();
            event = stream.next(quiet_search_interval);
        }
        ECSD_TRY(event);
        if (*event) {
            printer.take(std::move(**event));
        }
    }
    return {};
}

Result<void> run_search(const Search& search, const Arguments& arguments, Output& output) {
    ECSD_TRY(check_search(search));
    auto stream = [&]() -> Result<EventStream> {
        const auto client = connect_to_server(arguments);
        ECSD_TRY(client);
        return client->search(search);
    }();
    ECSD_TRY(stream);
    events::Printer printer("ecsctl", output.wants_json());
    if (output.wants_csv()) {
        printer.use_csv(search, [&] {
            const auto world = open_world(arguments);
            return world ? sheet_columns(world->catalog, *search.component)
                         : std::vector<SheetColumn>{};
        });
    }
    auto outcome = printer.finish(print_events(*stream, printer));
    // For a search, pruned history is an answer about the world and no fault of the connection.
    if (outcome ? search.kind == Search::Kind::find && !printer.has_printed()
                : outcome.error().code == ErrorCode::history_lost) {
        output.exit_with(ExitStatus::refused);
    }
    return outcome;
}

}  // namespace

Result<void> run_history(const Arguments& arguments, Output& output) {
    if (arguments.every == std::chrono::microseconds::zero() || arguments.limit == 0U ||
        arguments.tail == 0U) {
        return failure(ErrorCode::invalid_argument, "--every, --limit and --tail cannot be 0");
    }
    auto search = search_in_range(Search::Kind::history, arguments);
    search.entity = operand_at(arguments, 0);
    search.component = operand_at(arguments, 1);
    search.every = arguments.every.value_or(search.every);
    search.limit = arguments.limit.value_or(0);
    search.tail = arguments.tail.value_or(0);
    return run_search(search, arguments, output);
}

Result<void> run_journal(const Arguments& arguments, Output& output) {
    auto search = search_in_range(Search::Kind::journal, arguments);
    search.client = if_given(arguments.by_client);
    search.token_name = if_given(arguments.by_token);
    search.entity = if_given(arguments.entity);
    search.component = if_given(arguments.component);
    search.follow = arguments.follows_journal;
    search.resume = arguments.position;
    return run_search(search, arguments, output);
}

Result<void> run_diff(const Arguments& arguments, Output& output) {
    Search search{.kind = Search::Kind::diff};
    search.since = operand_at(arguments, 0);
    search.until = operand_at(arguments, 1);
    return run_search(search, arguments, output);
}

Result<void> run_find(const Arguments& arguments, Output& output) {
    auto search = search_in_range(Search::Kind::find, arguments);
    search.entity = operand_at(arguments, 0);
    search.with = arguments.with;
    search.without = arguments.without;
    search.where = if_given(arguments.where);
    search.params = arguments.parameters;
    return run_search(search, arguments, output);
}

}  // namespace ecsd::cli
