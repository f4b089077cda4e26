#include "server/debugger/desk.hpp"

#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "support/catch.hpp"

namespace ecsd::test {

Lines lines_of(const std::string& text) {
    Lines lines;
    std::istringstream in(text);
    for (std::string line; std::getline(in, line);) {
        lines.push_back(line);
    }
    return lines;
}

std::string member(const std::string& line, const std::string& key) {
    const auto found = line.find('"' + key + "\":");
    if (found == std::string::npos) {
        return {};
    }
    const auto start = found + key.size() + 3;
    auto value = line.substr(start, line.find_first_of(",}", start) - start);
    std::erase(value, '"');
    return value;
}

Desk::Desk(std::vector<std::string> daemon_flags) : flags_(std::move(daemon_flags)) {
    for (const std::string name : {"game.fbs", "trails.fbs", "village.jsonl"}) {
        folder.write(name, read_file(ECSD_SAMPLES_DIR "/" + name));
    }
    flags_.insert(flags_.end(), {"--data", (folder.path() / "world").string()});
    restart();
}

void Desk::restart() {
    daemon.emplace(flags_);
}

Client Desk::connect(const std::string& name) const {
    return ecsd::connect({.address = daemon->address(), .name = name}).value();
}

std::vector<std::string> Desk::command(const std::string& script) const {
    return {
        "bash", "-c",
        fmt::format("set -eo pipefail; export PATH='{}':$PATH ECSD_SERVER={}; cd '{}'\n{}",
                    std::filesystem::path(ECSD_PROGRAM).parent_path().string(),
                    daemon ? daemon->address() : "unix:no-daemon", folder.path().string(), script)};
}

Finished Desk::run(const std::string& script) const {
    return test::run(command(script));
}

std::string Desk::out(const std::string& script) const {
    const auto finished = run(script);
    CAPTURE(script, finished.err);
    REQUIRE(finished.err.empty());
    REQUIRE(finished.status == 0);
    return finished.out;
}

std::string Desk::screen(const std::string& script) const {
    folder.write("on_screen.sh", script);
    auto shown = run("SHELL=/bin/sh script -qc 'bash on_screen.sh' /dev/null").out;
    std::erase(shown, '\r');
    return shown;
}

std::string Desk::text(const std::string& script) const {
    return '\n' + test::run({"sed", "-E",
                             R"(/^[0-9]+  /d; s/^ +//; s/"([0-9]+)[0-9]{2}(\.[0-9]+)?s"/\1xx/g)"},
                            screen(script))
                      .out;
}

std::string Desk::found(const std::string& arguments) const {
    const auto finished = run("ecsd find world " + arguments);
    const auto& line = finished.out;
    return finished.status != 0 ? "status " + std::to_string(finished.status)
                                : member(line, "sequence") + ' ' + member(line, "kind") + ' ' +
                                      member(line, "entity") + ' ' + member(line, "count");
}

Lines Desk::brief(const std::string& script) const {
    const auto finished = run(script);
    Lines lines;
    for (const auto& line : lines_of(finished.out)) {
        std::string start;
        for (const auto& value : {member(line, "sequence"), member(line, "client")}) {
            start += value.empty() ? "" : value + ' ';
        }
        auto rest = line.substr(line.find(R"("kind":)") + 7);
        rest.pop_back();
        std::erase(rest, '"');
        lines.push_back(start + rest);
    }
    for (const auto& line : lines_of(finished.err)) {
        lines.push_back(line);
    }
    if (finished.status != 0) {
        lines.push_back(fmt::format("status {}", finished.status));
    }
    return lines;
}

}  // namespace ecsd::test
