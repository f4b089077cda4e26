// How the daemon lives on its machine: its files, its standard error and its supervisor.

#include <array>
#include <filesystem>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "end_to_end/served_world.hpp"

namespace ecsd::test::host_test {

namespace fs = std::filesystem;

/// `ecsd`, started by a shell after `prelude`.
Words after(const std::string& prelude, const Words& arguments) {
    Words command{"sh", "-c", prelude + " && exec \"$@\"", "sh", ECSD_PROGRAM};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

TEST_CASE("all that the daemon and its commands make is private whatever the umask") {
    const TemporaryDirectory folder;
    const std::string prelude =
        "cd " + folder.path().string() + " && umask " + GENERATE("000", "777");
    Process daemon(after(prelude, {"--data", "above/world", "--listen", "unix:socket"}));
    listening_address(daemon);
    RawClient client("unix:" + (folder.path() / "socket").string(), "tester");
    client.call({define_counter()});
    REQUIRE(client.call({bare_commands().at("Snapshot")}).code.empty());
    REQUIRE(run(after(prelude, {"replay", "above/world", "--into", "fork"})).status == 0);
    REQUIRE(run(after(prelude, {"repair", "above/world", "--into", "repaired"})).status == 0);

    std::size_t files = 0;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
        CAPTURE(entry.path());
        files += entry.is_regular_file() ? 1 : 0;
        CHECK(static_cast<int>(entry.status().permissions()) ==
              (entry.is_regular_file() ? 0600 : 0700));
    }
    CHECK(files >= 7);
    CHECK_THAT(daemon.errors(), !contains("warn"));
}

TEST_CASE("a data directory that others may enter keeps its mode and brings a warning") {
    const TemporaryDirectory folder;
    fs::permissions(folder.path(), fs::perms{0755});
    CHECK_THAT(Daemon({"--data", folder.path()}).stop().err,
               contains("is open to other users (mode 755)"));
    CHECK(fs::status(folder.path()).permissions() == fs::perms{0755});
}

TEST_CASE("a standard error that nobody reads stalls nothing and gets the last lines") {
    Process daemon(
        after("exec 2>&1", {"--memory", "--listen", "127.0.0.1:0", "--log-rate", "1000000"}));
    REQUIRE(daemon.read_line());
    RawClient client(listening_address(daemon), "chatty");
    constexpr int written = 700;
    for (int i = 0; i < written; ++i) {
        const auto line = std::to_string(i) + std::string(2000, '.');
        REQUIRE(client.call({write_log(line)}).counts.at(0) == 1);
    }
    client.close();

    daemon.signal(SIGTERM);
    int shown = 0;
    int dropped = 0;
    std::string last;
    while (const auto line = daemon.read_line()) {
        const std::string notice = "[ecsd] dropped ";
        if (const auto at = line->find(notice); at != std::string::npos) {
            dropped += std::stoi(line->substr(at + notice.size()));
        }
        shown += line->ends_with("...") ? 1 : 0;
        last = *line;
    }
    CHECK(dropped > 0);
    CHECK(shown + dropped == written);
    CHECK_THAT(last, contains("stopping on SIGTERM"));
    CHECK(daemon.wait().status == 0);
}

TEST_CASE("a supervisor that waits on NOTIFY_SOCKET hears when the daemon is ready") {
    const TemporaryDirectory folder;
    const std::string path = folder.path() / "notify";
    const bool is_abstract = GENERATE(false, true);
    const auto name = is_abstract ? '\0' + path : path;
    sockaddr_un address{.sun_family = AF_UNIX};
    const auto size = sizeof address.sun_family + name.copy(address.sun_path, name.size());
    const int supervisor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    REQUIRE(bind(supervisor, reinterpret_cast<const sockaddr*>(&address),
                 static_cast<socklen_t>(size)) == 0);

    const Daemon daemon({}, {(is_abstract ? "NOTIFY_SOCKET=@" : "NOTIFY_SOCKET=") + path});
    RawClient(daemon.address(), "tester").call();
    std::array<char, 64> heard{};
    recv(supervisor, heard.data(), heard.size() - 1, MSG_DONTWAIT);
    close(supervisor);
    CHECK(std::string(heard.data()) == "READY=1");
}

}  // namespace ecsd::test::host_test
