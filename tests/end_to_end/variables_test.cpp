#include <algorithm>
#include <filesystem>
#include <sstream>

#include "end_to_end/served_world.hpp"

namespace ecsd::test::variables_test {

namespace fs = std::filesystem;

/// Those of the flags that `--help` lists after `heading`.
Words variables_in_help(const Words& command, const std::string& heading) {
    const auto help = run(command).out;
    std::istringstream lines(help.substr(help.find(heading)));
    Words variables;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("  --") && !line.starts_with("  --version")) {
            auto name = line.substr(4, line.find(' ', 4) - 4);
            std::ranges::transform(name, name.begin(), [](char c) {
                return c == '-' ? '_' : static_cast<char>(std::toupper(c));
            });
            variables.push_back("ECSD_" + name);
        }
    }
    return variables;
}

TEST_CASE("every flag in the daemon's help has a variable which its errors name") {
    const auto variables = variables_in_help({ECSD_PROGRAM, "--help"}, "Options:");
    REQUIRE(variables.size() >= 22);
    for (const auto& variable : variables) {
        // Any text names a directory, so ECSD_DATA is caught by what it excludes.
        const auto error = usage_error({"ECSD_MEMORY=1", variable + "=?"}, {});
        CHECK_THAT(error, contains(variable));
    }
}

TEST_CASE("replay reads the variables of its serving flags only when it serves") {
    const TemporaryDirectory folder;
    const std::string data = folder.path() / "world";
    Daemon({"--data", data}).stop();
    const auto variables = variables_in_help({ECSD_PROGRAM, "replay", "--help"}, "With --serve:");
    REQUIRE(variables.size() >= 17);
    for (const auto& variable : {variables.at(1), variables.back()}) {
        CHECK_THAT(usage_error({variable + "=?"}, {"replay", data, "--serve"}), contains(variable));
        CHECK(run({"env", variable + "=?", ECSD_PROGRAM, "replay", data}).status == 0);
    }

    const std::string token(16, 't');
    Process past({"env", "ECSD_LISTEN=?", "ECSD_TOKEN=" + token, "ECSD_UNTIL=?", "ECSD_SYNC=?",
                  ECSD_PROGRAM, "replay", data, "--serve", "--listen", "127.0.0.1:0"});
    const auto address = listening_address(past);
    CHECK(RawClient(address).greet({}).code == "AccessDenied");
    CHECK(RawClient(address).greet({.token = token}).welcome.read_only);
}

TEST_CASE("a flag wins over its variable and over those that it excludes") {
    const TemporaryDirectory folder;
    const std::string data = folder.path() / "world";
    const Daemon in_memory({"--max-entities", "7"},
                           {"ECSD_MAX_ENTITIES=?", "ECSD_DATA=" + data, "ECSD_SYNC=never",
                            "ECSD_LISTEN=?", "ECSD_MAX_REPLY_BYTES= 2MiB\r", "ECSD_MAX_WORK="});
    const auto limits = RawClient(in_memory.address()).greet({}).welcome.limits;
    CHECK(limits.at("entities") == 7);
    CHECK(limits.at("reply_bytes") == 2 * mebibyte);
    CHECK(!fs::exists(data));

    const Daemon on_disk({"--data", data}, {"ECSD_MEMORY=1"});
    CHECK(fs::exists(data));
}

TEST_CASE("a switch's variable takes the usual words and a list's takes commas and spaces") {
    const TemporaryDirectory folder;
    const auto socket = "unix:" + (folder.path() / "socket").string();
    for (const std::string word : {"1", "True", "YES", "0", "false", "No", ""}) {
        CAPTURE(word);
        Process daemon({"env", "-C", folder.path(), "ECSD_MEMORY=" + word,
                        "ECSD_LISTEN=127.0.0.1:0, " + socket + " 127.0.0.1:0,", ECSD_PROGRAM});
        CHECK(listening_address(daemon).starts_with("127.0.0.1:"));
        CHECK(listening_address(daemon) == socket);
        CHECK(listening_address(daemon).starts_with("127.0.0.1:"));
        const bool is_on = word == "1" || word == "True" || word == "YES";
        CHECK((daemon.errors().find("from memory") != std::string::npos) == is_on);
    }
}

TEST_CASE("retain-age takes any duration that has a unit") {
    const TemporaryDirectory folder;
    const Daemon daemon({"--data", folder.path(), "--retain-age", "1D12h"});
    for (const std::string age : {"30", "36501d", "-1s", "7 weeks"}) {
        CHECK_THAT(usage_error({"ECSD_RETAIN_AGE=" + age}, {"--data", folder.path()}),
                   contains("ECSD_RETAIN_AGE: \"" + age + '"'));
    }
}

}  // namespace ecsd::test::variables_test
