#include "flags/command_flags.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "base/duration.hpp"
#include "flags/help.hpp"
#include "flags/serving_flags.hpp"

namespace ecsd {
namespace {

/// Not the daemon's, or while that is down its clients would take the past for the present.
constexpr const char* default_replay_address = "127.0.0.1:7344";

CLI::App& add_command(CLI::App& app, const char* name, std::string& directory) {
    const auto& help = help_for(name);
    auto& command = *app.add_subcommand(name, help.summary)->footer(help.footer)->group("Commands");
    add_text(command, "DIR", "", directory, "A data directory")->check(check_directory)->required();
    return command;
}

CLI::App& add_replay(CLI::App& app, ReplayOptions& options) {
    auto& command = add_command(app, "replay", options.directory);
    add_text(command, "--since", "MOMENT", options.since,
             "Start from the snapshot at or before this, and skip no record after it; 0 is the "
             "very start");
    add_text(command, "--until", "MOMENT", options.until, "Stop here (default: the end)");
    command.add_flag("--verify", options.verify,
                     "Check every checksum, and that replay reproduces each snapshot");
    auto* into = add_text(command, "--into", "NEW", options.into,
                          "Fork a writable world into this new or empty directory")
                     ->check(check_directory);
    command.add_flag("--serve", options.serve, "Serve that world read-only")->excludes(into);
    const auto first_for_serving = command.get_options().size();
    add_serving(command, options.server, default_replay_address);
    const auto all = command.get_options();
    std::for_each(all.begin() + static_cast<std::ptrdiff_t>(first_for_serving), all.end(),
                  [](CLI::Option* option) { option->group(serve_group); });
    return command;
}

CLI::App& add_repair(CLI::App& app, RepairOptions& options) {
    auto& command = add_command(app, "repair", options.directory);
    add_text(command, "--into", "NEW", options.into, "A new or empty directory")
        ->check(check_directory)
        ->required();
    return command;
}

CLI::App& add_search(CLI::App& app, const char* name, Search::Kind kind,
                     debugger::SearchOptions& options) {
    options.search.kind = kind;
    auto& command = add_command(app, name, options.directory);
    if (kind != Search::Kind::diff) {
        add_text(command, "--since", "MOMENT", options.search.since,
                 "Start at this one (default: the oldest that is kept)");
        add_text(command, "--until", "MOMENT", options.search.until,
                 "End with this one (default: the newest)");
    }
    command.add_flag("--json", options.json, "Print JSON Lines on a terminal too");
    return command;
}

CLI::App& add_journal(CLI::App& app, debugger::SearchOptions& options) {
    auto& command = add_search(app, "journal", Search::Kind::journal, options);
    add_text(command, "--client", "CLIENT", options.search.client,
             "Only the requests and marks of the client with this name, id or address");
    add_text(command, "--token-name", "NAME", options.search.token_name,
             "Only the requests and marks that were made with the token of this name");
    add_text(command, "--entity", "ENTITY", options.search.entity,
             "Only this entity's part of each command; a handle or a name");
    add_text(command, "--component", "COMPONENT", options.search.component,
             "Only what defines, writes or removes this component");
    return command;
}

CLI::App& add_history(CLI::App& app, debugger::SearchOptions& options) {
    auto& command = add_search(app, "history", Search::Kind::history, options);
    add_text(command, "ENTITY", "", options.search.entity, "A handle or a name")->required();
    add_text(command, "COMPONENT", "", options.search.component,
             "Only changes to this component, or to a field such as Health.hp");
    const auto read_step = [&every = options.search.every](const std::string& text) {
        every = value_for("--every", parse_duration(text));
        if (every.count() == 0) {
            throw CLI::ValidationError("--every", "a step cannot be 0");
        }
    };
    command
        .add_option_function<std::string>("--every", read_step,
                                          "Give the value at each step of time, not the changes")
        ->type_name("DURATION");
    for (const auto& [flag, count, help] :
         {std::tuple{"--limit", &options.search.limit, "Only the first N requests that changed it"},
          std::tuple{"--tail", &options.search.tail, "Only the last N"}}) {
        command.add_option(flag, *count, help)
            ->transform(decimal_within(1, INT64_MAX, false))
            ->type_name("N");
    }
    const auto read_format = [&options](const std::string& format) {
        (format == "csv" ? options.csv : options.json) = true;
    };
    command.add_option_function<std::string>("--format", read_format, "Print it as this")
        ->transform(CLI::IsMember({"csv", "json"}, CLI::ignore_case).description(""))
        ->type_name("csv|json");
    return command;
}

CLI::App& add_diff(CLI::App& app, debugger::SearchOptions& options) {
    auto& command = add_search(app, "diff", Search::Kind::diff, options);
    add_text(command, "FROM", "MOMENT", options.search.since, "Gives the old values")->required();
    add_text(command, "TO", "MOMENT", options.search.until,
             "Gives the new ones; it may be the earlier")
        ->required();
    return command;
}

CLI::App& add_find(CLI::App& app, debugger::SearchOptions& options) {
    auto& command = add_search(app, "find", Search::Kind::find, options);
    add_text(command, "ENTITY", "", options.search.entity,
             "Only this entity counts; a handle or a name");
    command.add_option("--with", options.search.with, "It has all of these components")
        ->type_name("A,B")
        ->allow_extra_args(false);
    command.add_option("--without", options.search.without, "It has none of these")
        ->type_name("A,B")
        ->allow_extra_args(false);
    add_text(command, "--where", "EXPRESSION", options.search.where,
             "Its fields meet this condition, such as 'Health.hp < 10'");
    command.add_option("--param", options.parameters, "What $NAME stands for in --where")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    return command;
}

template <class CommandOptions>
void offer(CLI::App& app, CLI::App& (*add)(CLI::App&, CommandOptions&), Chosen& chosen) {
    const auto options = std::make_shared<Invocation>(CommandOptions{});
    add(app, std::get<CommandOptions>(*options)).callback([options, &chosen] { chosen = options; });
}

}  // namespace

void add_commands(CLI::App& app, Chosen& chosen) {
    offer(app, add_replay, chosen);
    offer(app, add_repair, chosen);
    offer(app, add_journal, chosen);
    offer(app, add_history, chosen);
    offer(app, add_diff, chosen);
    offer(app, add_find, chosen);
}

}  // namespace ecsd
