#include "inspector/event_stream.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include <ecsd/client.hpp>

#include "base/failure.hpp"
#include "http/visitor.hpp"
#include "inspector/messages.hpp"
#include "json/json_object.hpp"
#include "notation/description_json.hpp"
#include "notation/log_line_json.hpp"
#include "notation/operand_text.hpp"
#include "notation/remote_names.hpp"
#include "notation/stats_json.hpp"
#include "wire/features.hpp"

namespace ecsd::inspector {
namespace {

/// How often the server is asked whether the world has changed. Each second time it is for `stats`.
constexpr std::chrono::milliseconds pulse{500};
/// Lines that come in a flood are gathered for this long.
constexpr std::chrono::milliseconds log_pause{50};
/// As many as the page keeps. It tells what it has missed from the lines' numbers.
constexpr std::size_t max_log_lines = 2'000;
constexpr std::size_t max_clients_shown = 200;

class PageStream {
public:
    PageStream(Client client, SeekCount seeks, const http::Send& send)
        : client_(std::move(client)), seeks_(std::move(seeks)), send_(send) {}

    /// Until the reader has gone, or the server.
    Result<void> run(std::string_view log_id, std::uint64_t next_line) {
        greet();
        ECSD_TRY(report_world(true));
        const bool resumes = log_id == std::to_string(client_.server().log_id);
        if (may("log")) {
            ECSD_TRY(report_lines(client_.read_log(
                {.first = resumes ? next_line : 0, .tail = max_log_lines, .follow = true})));
        }
        for (bool with_stats = false; is_read_; with_stats = !with_stats) {
            ECSD_TRY(follow_log());
            ECSD_TRY(report_world(with_stats));
        }
        return {};
    }

private:
    void emit(std::string_view event, std::string_view json) {
        is_read_ = is_read_ && send_(fmt::format("event: {}\ndata: {}\n\n", event, json));
    }

    bool is_replay() const { return has_feature(client_, replay_feature); }
    bool may(std::string_view right) const { return client_.server().rights.allows(right); }

    void greet() {
        const ServerInfo& server = client_.server();
        JsonObject hello;
        hello.text("address", server.address)
            .text("world", to_string(server.world))
            .text("epoch", std::to_string(client_.position().epoch))
            .text("log_id", std::to_string(server.log_id))
            .text("leader", server.leader)
            .boolean("read_only", server.read_only)
            .boolean("replay", is_replay())
            .array("features", server.features, json_string)
            .text("token", server.rights.token)
            .array("may", server.rights.may, json_string);
        if (server.rights.write) {
            hello.array("writes", *server.rights.write, json_string);
        }
        emit("hello", hello.finish());
    }

    Result<void> report_world(bool with_stats) {
        if (const auto seeks = seeks_->load(); std::exchange(seeks_seen_, seeks) != seeks) {
            sequence_.reset();
        }
        if (!with_stats || !may("log")) {
            ECSD_TRY(client_.count({}, {.limit = 0}));
            if (with_stats) {
                emit("stats", "null");
            }
            return report_changes();
        }
        auto stats = client_.stats();
        ECSD_TRY(stats);
        ECSD_TRY(report_changes());
        if (auto& clients = stats->clients; clients.size() > max_clients_shown) {
            std::ranges::sort(clients, std::ranges::greater{}, &ClientStats::requests);
            clients.resize(max_clients_shown);
        }
        emit("stats", cli::stats_json(client_, catalog_, *stats));
        return {};
    }

    Result<void> report_changes() {
        const Sequence sequence = client_.position().sequence;
        if (std::exchange(sequence_, sequence) == sequence) {
            return {};
        }
        ECSD_TRY(report_schema());
        emit("sequence", std::to_string(number(sequence)));
        const bool may_step = is_replay() && may("admin");
        if (const auto moment = may_step ? client_.step(0) : Result<Moment>(Error{})) {
            emit("moment", moment_json(*moment));
        }
        return {};
    }

    Result<void> report_schema() {
        auto catalog = cli::fetch_catalog(client_);
        ECSD_TRY(catalog);
        catalog_ = *std::move(catalog);
        const auto describe = [&](const Component* component) {
            return cli::description_json(catalog_, *component);
        };
        auto schema = JsonObject{}.array("components", catalog_.all(), describe).finish();
        if (schema != schema_) {
            schema_ = std::move(schema);
            emit("schema", schema_);
        }
        return {};
    }

    /// For one pulse.
    Result<void> follow_log() {
        if (!may("log")) {
            std::this_thread::sleep_for(pulse);
            return {};
        }
        using Clock = std::chrono::steady_clock;
        const auto end = Clock::now() + pulse;
        for (auto now = Clock::now(); now < end && is_read_; now = Clock::now()) {
            ECSD_TRY(report_lines(
                client_.next_log_lines(std::chrono::ceil<std::chrono::milliseconds>(end - now))));
            std::this_thread::sleep_until(std::min(end, now + log_pause));
        }
        return {};
    }

    Result<void> report_lines(Result<LogLines> read) {
        ECSD_TRY(read);
        auto& lines = read->lines;
        if (lines.size() > max_log_lines) {
            lines.erase(lines.begin(), lines.end() - max_log_lines);
        }
        if (!lines.empty()) {
            emit("log", JsonObject{}.array("lines", lines, cli::log_line_json).finish());
        }
        return {};
    }

    Client client_;
    SeekCount seeks_;
    const http::Send& send_;
    bool is_read_ = true;
    std::uint64_t seeks_seen_ = 0;
    std::optional<Sequence> sequence_;
    Catalog catalog_;
    std::string schema_;
};

}  // namespace

http::Response stream_events(const Options& options, const SeekCount& seeks,
                             const http::Request& request) {
    const auto given = cli::parse_integer("log", request["log"], 0, INT64_MAX);
    auto connected = http::connect_as_visitor(options, request.token);
    if (!connected) {
        return failure_to_connect(connected.error());
    }
    const auto stream = [client = std::make_shared<Client>(*std::move(connected)), seeks,
                         log_id = std::string(request["log_id"]),
                         next_line = given ? *given : 0](const http::Send& send) {
        const auto ended = PageStream(std::move(*client), seeks, send).run(log_id, next_line);
        if (!ended) {
            send(fmt::format("event: lost\ndata: {}\n\n", error_json(ended.error())));
        }
    };
    return {.content_type = "text/event-stream", .stream = stream};
}

}  // namespace ecsd::inspector
