#include "client/cli/shell.hpp"

#include <fmt/format.h>

#include "client/cli/sample_files.hpp"
#include "support/catch.hpp"

namespace ecsd::test {
namespace {

std::string without_last_break(std::string text) {
    if (text.ends_with('\n')) {
        text.pop_back();
    }
    return text;
}

}  // namespace

Shell::Shell(const std::vector<std::string>& daemon_flags) : daemon(daemon_flags) {
    for (const auto* name : {"game.fbs", "trails.fbs", "village.jsonl"}) {
        folder.write(name, read_sample(name));
    }
}

void Shell::load_village() const {
    out("ecsctl define game.fbs && ecsctl import village.jsonl");
}

std::vector<std::string> Shell::command(const std::string& script) const {
    return {"bash", "-c",
            fmt::format("set -o pipefail; export PATH='{}':$PATH ECSD_SERVER={}; cd '{}'\n{}",
                        ECSCTL_DIR, daemon.address(), folder.path().string(), script)};
}

Finished Shell::run(const std::string& script, std::string_view input) const {
    return test::run(command(script), input);
}

std::string Shell::out(const std::string& script, std::string_view input) const {
    const auto finished = run(script, input);
    CAPTURE(script, finished.out, finished.err);
    REQUIRE(finished.err.empty());
    REQUIRE(finished.status == 0);
    return without_last_break(finished.out);
}

std::string Shell::refusal(const std::string& script, std::string_view input) const {
    const auto finished = run(script, input);
    CAPTURE(script, finished.out, finished.err);
    CHECK(finished.out.empty());
    return fmt::format("{} {}", finished.status, without_last_break(finished.err));
}

}  // namespace ecsd::test
