#include "options.hpp"

#include <charconv>
#include <cstdio>
#include <map>
#include <string>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "name_match.hpp"
#include "text.hpp"

namespace ecsd {
namespace {

constexpr const char* default_data_directory = "ecsd-data";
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
        ->check([](const std::string& path) { return path.empty() ? "name a directory" : ""; })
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

ExitStatus usage_error(std::string_view message) {
    fmt::print(stderr, "ecsd: {}\nRun `ecsd --help` for the flags.\n", printable(message));
    return ExitStatus::bad_usage;
}

ExitStatus unexpected(const CLI::App& app, const std::string& argument) {
    std::vector<std::string> flags;
    for (const auto* option : app.get_options()) {
        flags.push_back(option->get_name());
    }
    const std::vector<std::string_view> candidates(flags.begin(), flags.end());
    return usage_error(fmt::format("{} is not a flag of ecsd.{}", in_quotes(argument),
                                   suggestion(argument.substr(0, argument.find('=')), candidates)));
}

}  // namespace

std::variant<Options, ExitStatus> parse_options(int argc, const char* const* argv) {
    Options options;
    std::vector<std::string> addresses{default_address};

    CLI::App app("Serves one entity-component world to many clients.", "ecsd");
    app.allow_extras();
    app.set_version_flag("--version", "ecsd " ECSD_VERSION);
    add_storage(app, options);
    app.add_option("--listen", addresses,
                   fmt::format("HOST:PORT or unix:PATH; may be repeated, and port 0 picks a free "
                               "one (default: {})",
                               default_address))
        ->type_name("ADDRESS")
        ->allow_extra_args(false);
    add_log_level(app, options.log.level);
    add_limits(app, options);
    app.footer(
        "A SIZE is bytes, or has a unit: 64MiB, 2GiB.\n\n"
        "Examples:\n"
        "  ecsd --data worlds/village\n"
        "  ecsd --memory --listen 127.0.0.1:0 --listen unix:ecsd.sock");

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& success) {
        app.exit(success);
        return ExitStatus::done;
    } catch (const CLI::ParseError& error) {
        return usage_error(error.what());
    }
    if (const auto extras = app.remaining(); !extras.empty()) {
        return unexpected(app, extras.front());
    }
    for (const auto& text : addresses) {
        auto address = parse_address(text);
        if (!address) {
            return usage_error("--listen: " + address.error().message);
        }
        options.addresses.push_back(std::move(*address));
    }
    return options;
}

}  // namespace ecsd
