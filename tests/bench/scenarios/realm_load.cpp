#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "bench/ecsd_drivers/realm.hpp"
#include "bench/ecsd_drivers/realm_server.hpp"
#include "bench/harness/scenario.hpp"
#include "support/daemon/process.hpp"

namespace bench {
namespace {

constexpr const char* realm_modules = "PYTHONPATH=" ECSD_SOURCE_DIR "/client/python";
constexpr const char* realm_script = ECSD_SOURCE_DIR "/client/examples/realm/game.py";

/// At a scale of 1, as in client/examples/realm/realm.py.
constexpr double example_monsters = 20'000;
constexpr double example_players = 200;

constexpr int window_seconds = 5;
constexpr int most_seconds_to_start = 10;
constexpr double largest_scale_to_try = 16;
constexpr int halvings = 5;
/// A realm holds its rate if so many ticks are answered before the next is due, in percent, and
/// each player is told of so many moves a second.
constexpr double least_ticks_held = 99;
constexpr double least_views = 29;

/// What the programs reported over some seconds.
struct Play {
    double ticks = 0;
    double held = 0;
    double player_seconds = 0;
    double views = 0;
    /// The daemon's, in percent of one core.
    double load = 0;

    double held_percent() const { return 100 * held / ticks; }
    double views_a_second() const { return views / std::max(player_seconds, 1.0); }
    bool holds() const {
        return held_percent() >= least_ticks_held && views_a_second() >= least_views;
    }
};

/// The example's own programs, on the client's core.
class RealmGame {
public:
    RealmGame(const Cores& cores, double scale)
        : server_(cores, {}),
          game_({"env", realm_modules, "ECSD_SERVER=" + server_.daemon->address(), ECSD_PYTHON,
                 "-B", realm_script, std::filesystem::path(ECSD_ECSCTL).parent_path().string(),
                 "--scale", std::to_string(scale)}) {
        const auto everyone = 0.99 * std::floor(example_players * scale);
        for (int second = 0; second < most_seconds_to_start; ++second) {
            if (play(1).player_seconds >= everyone) {
                break;
            }
        }
        play(1);
    }
    RealmGame(const RealmGame&) = delete;
    RealmGame& operator=(const RealmGame&) = delete;

    // Killed outright, it would leave its programs behind.
    ~RealmGame() {
        game_.signal(SIGTERM);
        game_.wait();
    }

    Play play(int seconds) {
        Play play;
        const auto daemon = server_.daemon->process().pid();
        const auto before = time_with_children(daemon);
        const auto time = time_of([&] {
            while (play.ticks < static_cast<double>(seconds * Realm::ticks_a_second)) {
                read_report(play);
            }
        });
        play.load = 100 * (time_with_children(daemon) - before) / time;
        return play;
    }

    void check_outcome(double scale) {
        const auto totals = server_.client
                                ->aggregate({}, {"avg(Wallet.gold) as gold", "sum(Score.xp) as xp",
                                                 "count(Npc) as monsters"})
                                .value();
        check_answer(totals["gold"].at<double>(0) == 1000 && totals["xp"].at<std::int64_t>(0) > 0 &&
                         totals["monsters"].at<std::uint32_t>(0) > 0.99 * example_monsters * scale,
                     "the realm");
    }

private:
    void read_report(Play& play) {
        const auto line = game_.read_line();
        if (!line) {
            throw std::runtime_error("the realm has stopped: " + game_.errors());
        }
        std::istringstream words(*line);
        std::string program;
        std::string word;
        double first = 0;
        double second = 0;
        words >> program >> first >> word >> second;
        if (program == "mover:") {
            play.held += first;
            play.ticks += second;
        } else if (program == "gateway:") {
            play.player_seconds += first;
            play.views += second;
        }
    }

    RealmServer server_;
    ecsd::test::Process game_;
};

void measure_usual_realm(Session& session) {
    RealmGame game(session.cores, 1);
    Series load{"ecsd"};
    Series held{"ecsd"};
    Series views{"ecsd"};
    Play whole;
    for (std::size_t i = 0; i < session.few_repetitions(); ++i) {
        const auto play = game.play(window_seconds);
        load.samples.push_back(play.load);
        views.samples.push_back(play.views_a_second());
        whole.ticks += play.ticks;
        whole.held += play.held;
    }
    game.check_outcome(1);
    held.samples.push_back(whole.held_percent());
    auto& rows = session.report.rows;
    rows.push_back({"The realm at 30 Hz: the daemon's processor time", "% of a core", load,
                    std::nullopt, Target{Target::Kind::at_most, 15}});
    rows.push_back({"The realm at 30 Hz: ticks held", "%", held, std::nullopt,
                    Target{Target::Kind::at_least, least_ticks_held}});
    rows.push_back({"The realm at 30 Hz: moves told to each player", "a second", views,
                    std::nullopt, Target{Target::Kind::at_least, least_views}});
    session.report.notes.push_back(
        fmt::format("The realm: {} of {} ticks were answered, durably, before the next was due.",
                    whole.held, whole.ticks));
}

void measure_largest_realm(Session& session) {
    double largest = 0;
    double low = 1;
    double high = largest_scale_to_try;
    std::string trials;
    for (int trial = 0; trial < halvings; ++trial) {
        const double scale = std::round(10 * std::sqrt(low * high)) / 10;
        RealmGame game(session.cores, scale);
        const auto play = game.play(window_seconds);
        game.check_outcome(scale);
        (play.holds() ? low : high) = scale;
        largest = play.holds() ? scale : largest;
        trials += fmt::format("; {}x: {:.0f}%, {:.1f}, {:.0f}%", scale, play.held_percent(),
                              play.views_a_second(), play.load);
    }
    session.report.rows.push_back(
        {"The largest realm that holds 30 Hz", "monsters", {"ecsd", {largest * example_monsters}}});
    session.report.notes.push_back(
        "The largest realm has a player for each 100 monsters, and as much room for each. By "
        "scale, "
        "the ticks held, moves told and daemon's load were" +
        trials.replace(0, 1, ":") + ".");
}

}  // namespace

void measure_realm(Session& session) {
    session.stop_peers();
    measure_usual_realm(session);
    measure_largest_realm(session);
}

}  // namespace bench
