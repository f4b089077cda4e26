#include <memory>

#include "server/debugger/desk.hpp"
#include "support/catch.hpp"

namespace ecsd::test::manual_test {

constexpr std::string_view replay_address = "127.0.0.1:7344";

/// Without the times, ids, hashes and ports, which differ from run to run.
std::string masked(const std::string& text) {
    return run({"sed", "-E",
                R"(s/[0-9-]{10}T[0-9:.]+Z/TIME/g; s/[0-9a-f]{32}/HEX/g; s/\.1:[0-9]+/.1:PORT/g)"},
               text)
        .out;
}

/// Follows the manual, with free ports in place of those that it shows.
class Reader {
public:
    /// Returns the line, and what it shows.
    std::string type(const std::string& line) {
        auto command = line.substr(2);
        const auto address = command.find(replay_address);
        if (address != std::string::npos) {
            command.replace(address, replay_address.size(), served_at_);
        }
        if (!command.ends_with(" &")) {
            return line + '\n' + desk.screen(command);
        }
        if (address != std::string::npos) {
            command.pop_back();
            served_ = std::make_unique<Process>(desk.command("exec " + command));
            const auto greeting = served_->read_line().value();
            served_at_ = greeting.substr(greeting.rfind(' ') + 1);
        } else {
            REQUIRE(command == "ecsd --data world &");
        }
        return line + '\n';
    }

    Desk desk;

private:
    std::unique_ptr<Process> served_;
    std::string served_at_ = "127.0.0.1:0";
};

TEST_CASE("the debugging manual shows what its commands print") {
    Reader reader;
    std::string fence;
    std::string block;
    std::string shown;
    int compared = 0;
    for (const auto& line : lines_of(read_file(ECSD_MANUAL))) {
        if (!line.starts_with("```")) {
            block += line + '\n';
            shown += fence == "```console" && line.starts_with("$ ") ? reader.type(line) : "";
            continue;
        }
        if (fence == "```sh") {
            reader.desk.out(block);
        } else if (fence == "```console") {
            CHECK(masked(shown) == masked(block));
            ++compared;
        }
        fence = fence.empty() ? line : "";
        block.clear();
        shown.clear();
    }
    CHECK(compared > 10);
}

}  // namespace ecsd::test::manual_test
