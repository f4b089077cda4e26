#include <chrono>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/flags/parameter_lines.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/output/watch_lines.hpp"
#include "cli/remote_world.hpp"

namespace ecsd::cli {
namespace {

/// How long a quiet watch takes to notice that its reader has gone, or that a new world is ready.
constexpr std::chrono::milliseconds watch_check_interval{250};
/// And to notice a line of `--read-params`.
constexpr std::chrono::milliseconds parameter_check_interval{20};

volatile std::sig_atomic_t is_printing_update = 0;
volatile std::sig_atomic_t is_watch_interrupted = 0;

// Between updates everything has been written. Within one, the first signal waits for a line's end.
void end_watch(int /*signal*/) {
    if (is_printing_update == 0 || is_watch_interrupted != 0) {
        std::_Exit(0);
    }
    is_watch_interrupted = 1;
}

/// Prints updates until a limit is reached, or nobody reads them.
class UpdatePrinter {
public:
    UpdatePrinter(const Arguments& arguments, Output& output)
        : output_(output),
          counts_(arguments.count),
          updates_left_(arguments.updates.value_or(unlimited)),
          events_left_(arguments.order_by.empty() ? arguments.limit.value_or(unlimited)
                                                  : unlimited) {}

    bool wants_more() const {
        return updates_left_ != 0 && events_left_ != 0 && output_.is_open() &&
               is_watch_interrupted == 0;
    }

    /// They are printed ahead of their first update.
    void announce(const Parameters& parameters) { new_parameters_ = parameters; }

    void print(const RawWatchUpdate& update) {
        if (!wants_more()) {
            return;
        }
        is_printing_update = 1;
        if (counts_) {
            print_count(update);
        } else {
            print_events(update);
        }
        output_.flush();
        is_printing_update = 0;
        --updates_left_;
    }

private:
    static constexpr auto unlimited = std::numeric_limits<std::uint64_t>::max();

    void print_events(const RawWatchUpdate& update) {
        const bool json = output_.wants_json();
        if (new_parameters_ && !update.outdated) {
            output_.line(params_line(update, *std::exchange(new_parameters_, std::nullopt), json));
        }
        if (update.reset) {
            ranking_.reset();
            output_.line(reset_line(update, json));
        }
        for (const auto& part : update.parts) {
            for (std::size_t row = 0; row < part.chunk.entities.size(); ++row) {
                // Part of an update has no position.
                if (!wants_more()) {
                    return;
                }
                output_.line(event_line(update, part, row, json));
                --events_left_;
            }
        }
        if (update.ranking && (!ranking_ || *ranking_ != *update.ranking)) {
            ranking_ = update.ranking;
            output_.line(ranking_line(update, json));
        }
        output_.line(position_line(update, json));
    }

    void print_count(const RawWatchUpdate& update) {
        auto count = update.reset ? 0 : count_.value_or(0);
        for (const auto& part : update.parts) {
            count += part.event == WatchEvent::added ? part.chunk.entities.size() : 0;
            count -= part.event > WatchEvent::changed ? part.chunk.entities.size() : 0;
        }
        if (std::exchange(count_, count) != count) {
            output_.line(std::to_string(count));
            --events_left_;
        }
    }

    Output& output_;
    bool counts_;
    std::uint64_t updates_left_;
    std::uint64_t events_left_;
    std::optional<std::uint64_t> count_;
    std::shared_ptr<const std::vector<Entity>> ranking_;
    std::optional<Parameters> new_parameters_;
};

Result<WatchOptions> watch_options_of(const Arguments& arguments) {
    if (!arguments.operands.empty() && (!arguments.without.empty() || !arguments.where.empty())) {
        return failure(ErrorCode::invalid_argument,
                       "watch takes entities, or --without and --where, but not both");
    }
    if (arguments.count && (arguments.position || arguments.last_values)) {
        return failure(ErrorCode::invalid_argument,
                       "--count cannot go with --from or --last-values");
    }
    if (!arguments.order_by.empty() && !arguments.limit) {
        return failure(ErrorCode::invalid_argument,
                       "with --order-by, watch needs --limit to say how many entities to rank");
    }
    if (arguments.reads_parameters && arguments.parameters.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "--read-params needs a first value for each parameter, from --param");
    }
    WatchOptions options{.last_values = arguments.last_values,
                         .interval = arguments.interval.value_or(std::chrono::microseconds{}),
                         .if_unable = if_unable(arguments),
                         .order_by = arguments.order_by,
                         .limit = arguments.order_by.empty() ? std::nullopt : arguments.limit,
                         .params = arguments.parameters};
    if (arguments.position) {
        options.resume = arguments.position;
        options.if_unable = IfUnable::skip;
    }
    return options;
}

Result<Watch> watch_operands(Client& client, const Arguments& arguments, const Selection& selection,
                             const RawWatchCallback& callback, WatchOptions options) {
    auto targets = parse_targets(arguments.operands, arguments);
    ECSD_TRY(targets);
    auto& [handles, names] = *targets;
    if (handles.empty()) {
        return client.watch_raw(names, selection, callback, options);
    }
    if (!names.empty()) {
        const auto named = client.get_raw(names, {}, options.if_unable);
        ECSD_TRY(named);
        for (const Chunk& chunk : named->chunks) {
            handles.insert(handles.end(), chunk.entities.begin(), chunk.entities.end());
        }
        // The server cannot tell that a name meant another entity then.
        options.resume.reset();
    }
    return client.watch_raw(handles, selection, callback, options);
}

Result<Watch> start_watching(Client& client, const Arguments& arguments,
                             const WatchOptions& options, UpdatePrinter& printer) {
    auto filter = filter_of(arguments);
    ECSD_TRY(filter);
    // Those of the options are newer.
    filter->params.clear();
    auto selection = arguments.count ? Selection{} : selection_of(arguments, client);
    ECSD_TRY(selection);
    const auto print = [&printer](const RawWatchUpdate& update) { printer.print(update); };
    if (arguments.operands.empty()) {
        return client.watch_raw(*filter, *selection, print, options);
    }
    selection->components = filter->with;
    return watch_operands(client, arguments, *selection, print, options);
}

Result<void> take_parameter_lines(ParameterLines& lines, Parameters& parameters, Watch& watch,
                                  UpdatePrinter& printer) {
    const auto any = lines.apply_to(parameters);
    ECSD_TRY(any);
    if (!*any) {
        return {};
    }
    printer.announce(parameters);
    const auto changed = watch.set_params(parameters);
    return changed ? changed : at_place("after " + lines.place(), changed.error());
}

/// With `may_wait`, the world need not have the components yet.
Result<void> watch_world(const Arguments& arguments, WatchOptions& options, bool may_wait,
                         ParameterLines& lines, UpdatePrinter& printer, Output& output) {
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    auto watch = start_watching(*client, arguments, options, printer);
    while (may_wait && !watch && watch.error().code == ErrorCode::unknown_component) {
        std::this_thread::sleep_for(watch_check_interval);
        output.check_reader();
        watch = output.is_open() ? start_watching(*client, arguments, options, printer) : Watch();
    }
    ECSD_TRY(watch);
    Result<void> outcome;
    for (bool has_begun = false; outcome && printer.wants_more();) {
        const bool reads = arguments.reads_parameters && !lines.has_ended();
        const auto polled = client->poll(reads ? parameter_check_interval : watch_check_interval);
        ECSD_TRY(polled);
        if (*polled == 0) {
            output.check_reader();
        }
        has_begun = has_begun || *polled != 0;
        if (reads && has_begun && printer.wants_more()) {
            outcome = take_parameter_lines(lines, options.params, *watch, printer);
        }
    }
    // The server keeps a watch for `--from` when its connection ends, but not when it is cancelled.
    client->close();
    return outcome;
}

}  // namespace

Result<void> run_watch(const Arguments& arguments, Output& output) {
    auto options = watch_options_of(arguments);
    ECSD_TRY(options);
    std::signal(SIGINT, end_watch);
    std::signal(SIGTERM, end_watch);
    UpdatePrinter printer(arguments, output);
    ParameterLines lines;
    for (bool again = false;; again = true) {
        auto watched = watch_world(arguments, *options, again, lines, printer, output);
        const auto code = watched ? ErrorCode::unknown : watched.error().code;
        // In another world, handles would mean strangers.
        if (code != ErrorCode::history_lost &&
            (code != ErrorCode::wrong_world || !arguments.operands.empty())) {
            return watched;
        }
        print_message(watched.error().message + "; starting afresh");
        options->resume.reset();
        options->if_unable = IfUnable::skip;
    }
}

}  // namespace ecsd::cli
