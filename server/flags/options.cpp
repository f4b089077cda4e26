#include "flags/options.hpp"

#include <cstdio>
#include <sstream>
#include <string>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "flags/access_flags.hpp"
#include "flags/cluster_flags.hpp"
#include "flags/command_flags.hpp"
#include "flags/etcd_flags.hpp"
#include "flags/flag_variables.hpp"
#include "flags/help.hpp"
#include "flags/replica_flags.hpp"
#include "flags/serving_flags.hpp"
#include "output/standard_output.hpp"

namespace ecsd {
namespace {

std::string full_name(const CLI::App& command) {
    return command.get_parent() != nullptr ? "ecsd " + command.get_name() : "ecsd";
}

std::optional<std::string> find_unexpected(const CLI::App& command) {
    auto extras = command.remaining();
    std::erase(extras, "--");
    if (extras.empty()) {
        return std::nullopt;
    }
    const bool is_flag = extras.front().starts_with('-');
    // What follows the name of an unknown flag could be a token.
    const auto word =
        extras.front().substr(0, is_flag ? extras.front().find('=') : std::string::npos);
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
                       full_name(command), suggestion(word, candidates));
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

/// Adds what the environment says, if a server is to run.
Result<void> complete(CLI::App& command, Invocation& invocation) {
    auto* replay = std::get_if<ReplayOptions>(&invocation);
    auto* server =
        replay != nullptr && replay->serve ? &replay->server : std::get_if<Options>(&invocation);
    if (server == nullptr) {
        return {};
    }
    ECSD_TRY(read_token_variables(server->access));
    // ECSD_LISTEN is where the daemon's clients come, and they must never find the past there.
    ECSD_TRY(apply_variables(command.get_options([&](const CLI::Option* flag) {
        return replay != nullptr
                   ? flag->get_group() == serve_group && flag->get_name() != "--listen"
                   : flag != command.get_help_ptr() && flag != command.get_version_ptr();
    })));
    if (replay == nullptr) {
        ECSD_TRY(settle_etcd(server->etcd));
        ECSD_TRY(settle_cluster(command, *server));
        ECSD_TRY(settle_leader(*server));
    }
    return settle_access(*server);
}

ExitStatus refuse_usage(const CLI::App& command, std::string_view message) {
    fmt::print(stderr, "ecsd: {}\nRun `{} --help` for the flags.\n", printable(message),
               full_name(command));
    return ExitStatus::bad_usage;
}

ExitStatus print_help_or_version(const CLI::App& app, const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    StandardOutput output;
    output.write(text.str());
    if (const auto written = output.finish(); !written) {
        fmt::print(stderr, "ecsd: {}\n", written.error().message);
        return ExitStatus::bad_usage;
    }
    return ExitStatus::done;
}

}  // namespace

Invocation parse_options(int argc, const char* const* argv) {
    CLI::App app(help_for("ecsd").summary, "ecsd");
    app.allow_extras()->require_subcommand(0, 1)->footer(help_for("ecsd").footer);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.set_version_flag("--version", "ecsd " ECSD_VERSION);
    const auto live = std::make_shared<Invocation>(Options{});
    add_storage(app, std::get<Options>(*live));
    add_serving(app, std::get<Options>(*live), default_address);
    add_replication(app, std::get<Options>(*live));
    add_etcd(app, std::get<Options>(*live).etcd);
    add_cluster(app, std::get<Options>(*live));
    Chosen chosen = live;
    add_commands(app, chosen);

    std::optional<std::string> problem;
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& success) {
        return print_help_or_version(app, success);
    } catch (const CLI::ParseError& error) {
        problem = error.what();
    }
    const auto given = app.get_subcommands();
    CLI::App& command = given.empty() ? app : *given.front();
    // A mistyped word comes first, since it is often why something else is missing.
    for (const auto& message :
         {find_unexpected(app), find_unexpected(command), find_misplaced(app, command), problem}) {
        if (message) {
            return refuse_usage(command, *message);
        }
    }
    const auto completed = complete(command, *chosen);
    erase_token_variables();
    if (!completed && completed.error().code == ErrorCode::no_connection) {
        fmt::print(stderr, "ecsd: {}\n", completed.error().message);
        return ExitStatus::refused;
    }
    if (!completed) {
        return refuse_usage(command, completed.error().message);
    }
    return *chosen;
}

}  // namespace ecsd
