// The conformance suite's driver for the C++ client. It needs only the library and two headers, so
// that it builds wherever the library does.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iostream>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/client.hpp>

#include "conformance/drivers/cpp/commands.hpp"
#include "conformance/drivers/cpp/values.hpp"

namespace driver {
namespace {

constexpr std::chrono::seconds patience{1};

ecsd::LogLevel level_of(const std::string& name) {
    auto level = ecsd::LogLevel::debug;
    while (level != ecsd::LogLevel::error && to_string(level) != name) {
        level = static_cast<ecsd::LogLevel>(static_cast<int>(level) + 1);
    }
    return level;
}

Json json_of_leader(const std::string& address) {
    return address.empty() ? Json() : Json(address);
}

Json json_of_line(const ecsd::LogLine& line) {
    return {{"level", to_string(line.level)}, {"source", line.source}, {"text", line.text}};
}

Json json_of_update(const ecsd::RawWatchUpdate& update, const ShortNames& names) {
    Json added = Json::array();
    Json changed = Json::array();
    Json removed = Json::array();
    for (const auto& part : update.parts) {
        if (part.event == ecsd::WatchEvent::added) {
            add_rows(added, part.chunk, names);
        } else if (part.event == ecsd::WatchEvent::changed) {
            add_rows(changed, part.chunk, names, {.with_nulls = true});
        } else {
            constexpr std::array events{"added", "changed", "despawned", "expired", "unmatched"};
            for (const Json& entity : json_of(part.chunk.entities)) {
                removed.push_back(
                    {{"entity", entity}, {"why", events.at(static_cast<std::size_t>(part.event))}});
            }
        }
    }
    return {
        {"reset", update.reset}, {"position", to_string(update.position)},
        {"added", added},        {"changed", changed},
        {"removed", removed},    {"ranking", update.ranking ? json_of(*update.ranking) : Json()}};
}

class Driver {
public:
    Json run(const Json& call) {
        std::vector<ecsd::Entity> pending;
        const Arguments given(call, pending);
        const std::string name = given.text("call");
        if (name == "connect") {
            return connect(given);
        }
        if (const Answer ready = start(*world_, call, names_, pending)) {
            return ready(nullptr);
        }
        if (name == "describe") {
            return describe();
        }
        if (name == "position") {
            return {{"position", to_string(world_->position())}};
        }
        if (name == "wait_for") {
            world_->wait_for(ecsd::parse_position(given.text("position")).value()).value();
            return Json::object();
        }
        if (name == "spawn_line") {
            return spawn_line(given.get<std::uint32_t>("count"));
        }
        if (name == "move") {
            return move();
        }
        if (name == "batch") {
            return batch(call["calls"], given.text("note"));
        }
        if (name == "pipeline") {
            return pipeline(call["calls"]);
        }
        return call.contains("id") ? run_on_watch(name, given) : run_on_log(name, given);
    }

private:
    struct Watched {
        ecsd::Watch watch;
        std::deque<ecsd::RawWatchUpdate> updates;
    };

    Json connect(const Arguments& given) {
        // In this order, so that the server keeps the watches for a resume.
        world_.reset();
        watches_.clear();
        lines_.clear();
        world_ = ecsd::connect({.address = given.text("address"),
                                .name = given.text("name"),
                                .token = given.text("token"),
                                .tls_ca = given.text("tls_ca")})
                     .value();
        names_.clear();
        for (const ecsd::Component& component : world_->describe().value()) {
            names_[component.id] = component.short_name;
        }
        return {{"read_only", world_->server().read_only},
                {"leader", json_of_leader(world_->server().leader)}};
    }

    Json describe() {
        constexpr std::array kinds{"tag", "value", "text", "collection", "document", "template"};
        Json components = Json::object();
        for (const ecsd::Component& component : world_->describe().value()) {
            components[component.name] = kinds.at(static_cast<std::size_t>(component.kind));
        }
        return {{"components", components}};
    }

    Json spawn_line(std::uint32_t count) {
        std::vector<Position> places(count);
        for (std::uint32_t i = 0; i < count; ++i) {
            places[i].x = static_cast<float>(i);
        }
        return {{"count", world_->spawn(count, {places, Velocity{1, 2}}).value().size()}};
    }

    Json move() {
        auto rows = world_->query<Position, Velocity>().value();
        for (auto [entity, position, velocity] : rows) {
            position = {position.x + velocity.x, position.y + velocity.y};
        }
        return show_applied(world_->set<Position>(rows).value());
    }

    Json batch(const Json& calls, const std::string& note) {
        auto together = world_->batch();
        together.note(note);
        std::vector<ecsd::Entity> pending;
        std::vector<Answer> answers;
        for (const Json& call : calls) {
            answers.push_back(start(together, call, names_, pending));
        }
        const ecsd::Reply reply = together.execute().value();
        Json results = Json::array();
        for (const Answer& each : answers) {
            results.push_back(each(&reply));
        }
        return {{"results", results}};
    }

    Json pipeline(const Json& calls) {
        auto one = world_->batch();
        std::vector<ecsd::Entity> pending;
        std::vector<std::pair<Answer, ecsd::Ticket>> sent;
        for (const Json& call : calls) {
            Answer later = start(one, call, names_, pending);
            sent.emplace_back(std::move(later), one.send());
        }
        Json results = Json::array();
        for (auto& [later, ticket] : sent) {
            const ecsd::Reply reply = ticket.receive().value();
            results.push_back(later(&reply));
        }
        return {{"results", results}};
    }

    Json run_on_watch(const std::string& name, const Arguments& given) {
        Watched& watched = watches_[given.get<int>("id")];
        if (name == "watch") {
            const auto keep = [&](const auto& update) { watched.updates.push_back(update); };
            const ecsd::WatchOptions options{.resume = ecsd::parse_position(given.text("resume")),
                                             .order_by = given.text("order_by"),
                                             .limit = given.bound("limit")};
            watched.watch =
                world_->watch_raw(given.filter(), given.selection(), keep, options).value();
            return Json::object();
        }
        if (name == "set_params") {
            watched.watch.set_params(given.params()).value();
            return Json::object();
        }
        while (watched.updates.empty()) {
            world_->poll(patience).value();
        }
        Json update = json_of_update(watched.updates.front(), names_);
        watched.updates.pop_front();
        return update;
    }

    Json run_on_log(const std::string& name, const Arguments& given) {
        const ecsd::LogLevel level = level_of(given.text("level"));
        if (name == "write_log") {
            world_->write_log(given.text("text"), level).value();
            return Json::object();
        }
        if (name == "next_log_line") {
            while (lines_.empty()) {
                const auto news = world_->next_log_lines(patience).value().lines;
                lines_.assign(news.begin(), news.end());
            }
            Json line = json_of_line(lines_.front());
            lines_.pop_front();
            return line;
        }
        if (name != "read_log" && name != "follow_log") {
            throw std::invalid_argument("there is no call " + name);
        }
        const auto read = world_->read_log({.tail = given.get<std::uint64_t>("tail"),
                                            .level = level,
                                            .follow = name == "follow_log"});
        Json lines = Json::array();
        for (const ecsd::LogLine& line : read.value().lines) {
            lines.push_back(json_of_line(line));
        }
        return {{"lines", lines}};
    }

    std::map<int, Watched> watches_;
    std::optional<ecsd::Client> world_;
    ShortNames names_;
    std::deque<ecsd::LogLine> lines_;
};

Json answer_to(Driver& driver, const Json& call) {
    try {
        return driver.run(call);
    } catch (const ecsd::Exception& exception) {
        const ecsd::Error& error = exception.error();
        return {{"error", to_string(error.code)},
                {"message", error.message},
                {"leader", json_of_leader(error.leader)},
                {"command", error.command ? Json(*error.command) : Json()}};
    }
}

}  // namespace
}  // namespace driver

int main() {
    driver::Driver driver;
    for (std::string line; std::getline(std::cin, line);) {
        std::cout << answer_to(driver, driver::Json::parse(line)) << '\n' << std::flush;
    }
}
