#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <map>
#include <string>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "help.hpp"
#include "name_match.hpp"
#include "text.hpp"

namespace ecsd {
namespace {

constexpr const char* default_data_directory = "ecsd-data";
constexpr const char* serve_group = "With --serve";
constexpr std::int64_t max_retain_seconds = std::int64_t{100} * 365 * 86'400;
constexpr std::uint64_t least_bytes = 256 * kibibyte;
constexpr std::uint64_t most_bytes = 1024 * gibibyte;
constexpr std::uint64_t most_frame_bytes = gibibyte;

/// Zero unless `unit` is empty, B, or like K, KB or KiB, which are the same.
std::uint64_t unit_bytes(std::string_view unit) {
    const auto name = lower_case(unit.substr(unit.starts_with(' ') ? 1 : 0));
    std::uint64_t bytes = 1;
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        if (name == prefix || name == prefix + "b" || (bytes > 1 && name == prefix + "ib")) {
            return bytes;
        }
        bytes *= kibibyte;
    }
    return 0;
}

/// CLI11's own checks read 010 as octal, and cap a number that overflows.
CLI::Validator decimal_within(std::uint64_t least, std::uint64_t most, bool is_size) {
    const auto show = [=](std::uint64_t n) { return is_size ? byte_size(n) : std::to_string(n); };
    const auto normalise = [=](std::string& text) {
        std::uint64_t number = 0;
        const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        const auto scale = is_size || *unit == '\0' ? unit_bytes(unit) : 0;
        if (error != std::errc{} || scale == 0 || number > most / scale || number * scale < least) {
            return fmt::format("{} is not a whole number from {} to {}", in_quotes(text),
                               show(least), show(most));
        }
        text = std::to_string(number * scale);
        return std::string();
    };
    return {normalise, ""};
}

std::string check_directory(const std::string& path) {
    return path.empty() ? "name a directory" : "";
}

void add_count(CLI::App& app, const std::string& flag, auto& value, std::int64_t least,
               std::int64_t most, const std::string& help) {
    app.add_option(flag, value, fmt::format("{} (default: {})", help, value))
        ->transform(decimal_within(least, most, false))
        ->type_name("N")
        ->group("Limits");
}

void add_size(CLI::App& app, const std::string& flag, std::uint64_t& value, std::uint64_t most,
              const std::string& help) {
    app.add_option(flag, value, fmt::format("{} (default: {})", help, byte_size(value)))
        ->transform(decimal_within(least_bytes, most, true))
        ->type_name("SIZE")
        ->group("Limits");
}

void add_limits(CLI::App& app, Options& options) {
    auto& requests = options.request_limits;
    auto& clients = options.client_limits;
    add_count(app, "--max-connections", clients.connections, 1, 1'000'000, "Clients at one time");
    add_count(app, "--max-entities", requests.entities, 1, world::Limits::most_entities,
              "Live entities");
    add_count(app, "--max-tables", requests.tables, 1, world::Limits::most_tables,
              "Different sets of components");
    add_count(app, "--max-work", requests.work, 1, INT64_MAX, "Rows that one request may visit");
    add_size(app, "--max-frame-bytes", clients.frame_bytes, most_frame_bytes,
             "One frame from a client");
    add_size(app, "--max-request-bytes", requests.request_bytes, most_bytes,
             "One request, and what it changes");
    add_size(app, "--max-reply-bytes", requests.reply_bytes, most_bytes, "One reply");
    add_size(app, "--max-buffer-bytes", clients.buffer_bytes, most_bytes,
             "All requests and replies in transit");
    add_count(app, "--log-lines", options.log.lines, 10, 10'000'000, "Lines that the log keeps");
    add_count(app, "--log-rate", options.log.client_lines_per_second, 0, 1'000'000,
              "Lines a second that a client may log");
}

void add_log_level(CLI::App& app, log::Level& level) {
    static const std::map<std::string, log::Level> levels{{"debug", log::Level::debug},
                                                          {"info", log::Level::info},
                                                          {"warn", log::Level::warn},
                                                          {"error", log::Level::error}};
    app.add_option_function<std::string>(
           "--log-level", [&level](const std::string& name) { level = levels.at(name); },
           "The least that is logged: debug, info, warn or error (default: info)")
        ->transform(CLI::IsMember(levels, CLI::ignore_case).description(""))
        ->type_name("LEVEL");
}

void add_storage(CLI::App& app, Options& options) {
    using journal::SyncMode;
    static const std::map<std::string, SyncMode> modes{
        {"always", SyncMode::always}, {"interval", SyncMode::interval}, {"never", SyncMode::never}};
    static const std::map<std::string, std::int64_t> seconds_in{
        {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}};
    auto& settings = options.journal;

    options.data_directory = default_data_directory;
    app.add_option(
           "--data", options.data_directory,
           fmt::format("Keep the world and its history here (default: {})", default_data_directory))
        ->check(check_directory)
        ->type_name("DIR");
    auto* memory = app.add_flag_callback(
        "--memory", [&options] { options.data_directory.clear(); },
        "Keep the world in memory only, and write no files");
    app.add_option_function<std::string>(
           "--sync", [&settings](const std::string& name) { settings.sync = modes.at(name); },
           "When the journal is synced: always (before each reply; the default), interval (each "
           "second) or never")
        ->transform(CLI::IsMember(modes, CLI::ignore_case).description(""))
        ->type_name("MODE");
    add_size(app, "--snapshot-bytes", settings.snapshot_bytes, most_bytes,
             "Journal growth that brings a snapshot");
    add_size(app, "--retain-bytes", settings.retain_bytes, 1024 * most_bytes,
             "History that is kept");
    app.add_option_function<std::int64_t>(
           "--retain-age",
           [&settings](std::int64_t seconds) {
               settings.retain_age = std::chrono::seconds(seconds);
           },
           "How long history is kept, in s, m, h or d (default: 7d)")
        ->transform(CLI::AsNumberWithUnit(seconds_in, CLI::AsNumberWithUnit::Options(
                                                          CLI::AsNumberWithUnit::CASE_INSENSITIVE |
                                                          CLI::AsNumberWithUnit::UNIT_REQUIRED))
                        .description(""))
        ->check(CLI::Range(std::int64_t{0}, max_retain_seconds).description(""))
        ->type_name("TIME")
        ->group("Limits");
    for (const auto* flag :
         {"--data", "--sync", "--snapshot-bytes", "--retain-bytes", "--retain-age"}) {
        memory->excludes(flag);
    }
}

void add_serving(CLI::App& app, Options& options) {
    options.addresses = {*parse_address(default_address)};
    const auto parse = [&options](const std::vector<std::string>& texts) {
        options.addresses.clear();
        for (const auto& text : texts) {
            auto address = parse_address(text);
            if (!address) {
                throw CLI::ValidationError("--listen", address.error().message);
            }
            options.addresses.push_back(std::move(*address));
        }
    };
    app.add_option_function<std::vector<std::string>>(
           "--listen", parse,
           fmt::format(
               "HOST:PORT or unix:PATH; may be repeated, and port 0 picks a free one (default: {})",
               default_address))
        ->type_name("ADDRESS")
        ->allow_extra_args(false);
    add_log_level(app, options.log.level);
    add_limits(app, options);
}

/// A flag with a value or, with no dashes in its name, an operand. `Text` may be optional.
template <class Text>
CLI::Option* add_text(CLI::App& app, const std::string& name, const std::string& type, Text& text,
                      const std::string& help) {
    return app
        .add_option_function<std::string>(
            name, [&text](const std::string& value) { text = value; }, help)
        ->type_name(type);
}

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
    add_serving(command, options.server);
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

CLI::App& add_inspection(CLI::App& app, const char* name, inspect::Source& source,
                         inspect::Range* range) {
    auto& command = add_command(app, name, source.directory);
    if (range != nullptr) {
        add_text(command, "--since", "MOMENT", range->since,
                 "Start at this one (default: the oldest that is kept)");
        add_text(command, "--until", "MOMENT", range->until,
                 "End with this one (default: the newest)");
    }
    command.add_flag("--json", source.json, "Print JSON Lines on a terminal too");
    return command;
}

CLI::App& add_journal(CLI::App& app, inspect::JournalOptions& options) {
    auto& command = add_inspection(app, "journal", options.source, &options.range);
    add_text(command, "--client", "CLIENT", options.client,
             "Only the requests and marks of the client with this name, id or address");
    add_text(command, "--entity", "ENTITY", options.entity,
             "Only this entity's part of each command; a handle or a name");
    add_text(command, "--component", "COMPONENT", options.component,
             "Only what defines, writes or removes this component");
    return command;
}

CLI::App& add_history(CLI::App& app, inspect::HistoryOptions& options) {
    auto& command = add_inspection(app, "history", options.source, &options.range);
    add_text(command, "ENTITY", "", options.entity, "A handle or a name")->required();
    add_text(command, "COMPONENT", "", options.component, "Only changes to this component");
    return command;
}

CLI::App& add_diff(CLI::App& app, inspect::DiffOptions& options) {
    auto& command = add_inspection(app, "diff", options.source, nullptr);
    add_text(command, "FROM", "MOMENT", options.from, "Gives the old values")->required();
    add_text(command, "TO", "MOMENT", options.to, "Gives the new ones; it may be the earlier")
        ->required();
    return command;
}

CLI::App& add_find(CLI::App& app, inspect::FindOptions& options) {
    auto& command = add_inspection(app, "find", options.source, &options.range);
    add_text(command, "ENTITY", "", options.entity, "Only this entity counts; a handle or a name");
    command.add_option("--with", options.with, "It has all of these components")
        ->type_name("A,B")
        ->allow_extra_args(false);
    command.add_option("--without", options.without, "It has none of these")
        ->type_name("A,B")
        ->allow_extra_args(false);
    add_text(command, "--where", "EXPRESSION", options.where,
             "Its fields meet this condition, such as 'Health.hp < 10'");
    return command;
}

/// Has `invocation` hold the command's options, if it is the one that is given.
template <class CommandOptions>
void offer(CLI::App& app, CLI::App& (*add)(CLI::App&, CommandOptions&), Invocation& invocation) {
    const auto options = std::make_shared<CommandOptions>();
    add(app, *options).callback([options, &invocation] { invocation = *options; });
}

std::string full_name(const CLI::App& command) {
    return command.get_parent() != nullptr ? "ecsd " + command.get_name() : "ecsd";
}

std::optional<std::string> find_unexpected(const CLI::App& command) {
    auto extras = command.remaining();
    std::erase(extras, "--");
    if (extras.empty()) {
        return std::nullopt;
    }
    const std::string& word = extras.front();
    const bool is_flag = word.starts_with('-');
    if (!is_flag && command.get_parent() != nullptr) {
        return fmt::format("{} is one argument too many for {}.", in_quotes(word),
                           full_name(command));
    }
    std::vector<std::string> names;
    if (is_flag) {
        for (const auto* option : command.get_options()) {
            names.push_back(option->get_name());
        }
    } else {
        for (const auto* known : command.get_subcommands({})) {
            names.push_back(known->get_name());
        }
    }
    const std::vector<std::string_view> candidates(names.begin(), names.end());
    return fmt::format("{} is not a {} of {}.{}", in_quotes(word), is_flag ? "flag" : "command",
                       full_name(command), suggestion(word.substr(0, word.find('=')), candidates));
}

std::optional<std::string> find_misplaced(const CLI::App& app, const CLI::App& command) {
    for (const auto* option : app.get_options()) {
        if (&command != &app && option->count() > 0) {
            return fmt::format("{} cannot come before the command {}.", option->get_name(),
                               command.get_name());
        }
    }
    for (const auto* option : command.get_options()) {
        if (option->get_group() == serve_group && option->count() > 0 &&
            command.count("--serve") == 0) {
            return fmt::format("{} requires --serve.", option->get_name());
        }
    }
    return std::nullopt;
}

}  // namespace

Invocation parse_options(int argc, const char* const* argv) {
    CLI::App app(help_for("ecsd").summary, "ecsd");
    app.allow_extras()->require_subcommand(0, 1)->footer(help_for("ecsd").footer);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.set_version_flag("--version", "ecsd " ECSD_VERSION);
    Options live;
    add_storage(app, live);
    add_serving(app, live);

    Invocation invocation;
    offer(app, add_replay, invocation);
    offer(app, add_repair, invocation);
    offer(app, add_journal, invocation);
    offer(app, add_history, invocation);
    offer(app, add_diff, invocation);
    offer(app, add_find, invocation);

    std::optional<std::string> problem;
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& success) {
        app.exit(success);
        return ExitStatus::done;
    } catch (const CLI::ParseError& error) {
        problem = error.what();
    }
    const auto given = app.get_subcommands();
    const CLI::App& command = given.empty() ? app : *given.front();
    // A mistyped word comes first, since it is often why something else is missing.
    for (const auto& message :
         {find_unexpected(app), find_unexpected(command), find_misplaced(app, command), problem}) {
        if (message) {
            fmt::print(stderr, "ecsd: {}\nRun `{} --help` for the flags.\n", printable(*message),
                       full_name(command));
            return ExitStatus::bad_usage;
        }
    }
    return given.empty() ? Invocation{live} : invocation;
}

}  // namespace ecsd
