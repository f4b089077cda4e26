#include "flags/serving_flags.hpp"

#include <chrono>
#include <map>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "flags/access_flags.hpp"
#include "flags/limit_flags.hpp"

namespace ecsd {
namespace {

constexpr const char* default_data_directory = "ecsd-data";
constexpr std::chrono::days max_retain_age{36'500};

std::chrono::seconds parse_retain_age(const std::string& text) {
    const auto age = value_for("--retain-age", parse_duration(text));
    // Whoever writes 30 and means days must not lose their history within the minute.
    if (!has_time_unit(text) || age > max_retain_age) {
        throw CLI::ValidationError("--retain-age",
                                   fmt::format("{} must have a unit, as in 7d, and be at most {}d",
                                               in_quotes(text), max_retain_age.count()));
    }
    return std::chrono::ceil<std::chrono::seconds>(age);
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

}  // namespace

void add_storage(CLI::App& app, Options& options) {
    using journal::SyncMode;
    static const std::map<std::string, SyncMode> modes{
        {"always", SyncMode::always}, {"interval", SyncMode::interval}, {"never", SyncMode::never}};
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
    add_size(app, "--snapshot-bytes", settings.snapshot_bytes, most_flag_bytes,
             "Journal growth that brings a snapshot");
    add_size(app, "--retain-bytes", settings.retain_bytes, 1024 * most_flag_bytes,
             "History that is kept");
    add_size(app, "--retain-sample-bytes", settings.retain_sample_bytes, 1024 * most_flag_bytes,
             "Samples that are kept");
    app.add_option_function<std::string>(
           "--retain-age",
           [&settings](const std::string& text) { settings.retain_age = parse_retain_age(text); },
           "How long history is kept, such as 36h or 90d (default: 7d)")
        ->type_name("DURATION")
        ->group("Limits");
    for (const auto* flag : {"--data", "--sync", "--snapshot-bytes", "--retain-bytes",
                             "--retain-sample-bytes", "--retain-age"}) {
        memory->excludes(flag);
    }
}

void add_serving(CLI::App& app, Options& options, const char* usual_address) {
    options.addresses = {*parse_address(usual_address)};
    const auto parse = [&options](const std::vector<std::string>& texts) {
        options.addresses.clear();
        for (const auto& text : texts) {
            options.addresses.push_back(value_for("--listen", parse_address(text)));
        }
    };
    app.add_option_function<std::vector<std::string>>(
           "--listen", parse,
           fmt::format("HOST:PORT, tls:HOST:PORT, unix:PATH, or for WebSocket ws:HOST:PORT or "
                       "wss:HOST:PORT; may be repeated, and port 0 picks a free one (default: {})",
                       usual_address))
        ->type_name("ADDRESS")
        ->allow_extra_args(false);
    add_log_level(app, options.log.level);
    add_access(app, options);
    add_limits(app, options);
}

}  // namespace ecsd
