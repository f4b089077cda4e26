#include "log/log_outlet.hpp"

#include <array>
#include <cstdlib>
#include <sstream>
#include <string>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "support/catch.hpp"

namespace ecsd::log::log_outlet_test {

/// The end to read, and the end to write.
std::array<int, 2> open_channel(const std::string& kind) {
    std::array<int, 2> ends{};
    if (kind == "pipe") {
        REQUIRE(pipe(ends.data()) == 0);
    } else if (kind == "socket") {
        REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    } else {
        ends[0] = posix_openpt(O_RDWR | O_NOCTTY);
        REQUIRE(unlockpt(ends[0]) == 0);
        ends[1] = open(ptsname(ends[0]), O_RDWR | O_NOCTTY);
        termios raw{};
        cfmakeraw(&raw);
        REQUIRE(tcsetattr(ends[1], TCSANOW, &raw) == 0);
    }
    return ends;
}

TEST_CASE("an outlet that is not read keeps the newest lines whole and counts the others") {
    const std::string kind = GENERATE("pipe", "socket", "terminal");
    CAPTURE(kind);
    const auto [reader, writer] = open_channel(kind);
    const std::string filler(5000, '.');
    constexpr int written = 400;
    Outlet outlet(writer);
    for (int i = 0; i < written; ++i) {
        outlet.write(std::to_string(i) + filler + '\n');
    }
    outlet.write("last\n");
    outlet.drain(std::chrono::milliseconds(1));
    CHECK((fcntl(writer, F_GETFL) & O_NONBLOCK) == 0);

    std::string text;
    for (std::array<char, 65'536> buffer{}; !text.ends_with("last\n");) {
        outlet.drain({});
        pollfd readable{reader, POLLIN, 0};
        REQUIRE(poll(&readable, 1, 60'000) == 1);
        text.append(buffer.data(), read(reader, buffer.data(), buffer.size()));
    }
    close(reader);
    close(writer);

    std::istringstream lines(text);
    int next = 0;
    std::size_t bytes_after_gap = 0;
    for (std::string line; std::getline(lines, line) && line != "last";) {
        const std::string notice = "dropped ";
        if (const auto at = line.find(notice); at != std::string::npos) {
            next += std::stoi(line.substr(at + notice.size()));
            bytes_after_gap = 0;
        } else {
            REQUIRE((line == std::to_string(next++) + filler));
            bytes_after_gap += line.size();
        }
    }
    CHECK(next == written);
    CHECK(bytes_after_gap <= Outlet::max_backlog_bytes);
    CHECK(bytes_after_gap > Outlet::max_backlog_bytes - 2 * filler.size());
}

}  // namespace ecsd::log::log_outlet_test
