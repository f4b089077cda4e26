#pragma once

#include <array>
#include <cstdlib>
#include <string>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test {

class PseudoTerminal {
public:
    explicit PseudoTerminal(unsigned short columns) {
        const winsize size{.ws_row = 24, .ws_col = columns};
        REQUIRE(::grantpt(master_) == 0);
        REQUIRE(::unlockpt(master_) == 0);
        REQUIRE(::ioctl(master_, TIOCSWINSZ, &size) == 0);
    }
    PseudoTerminal(const PseudoTerminal&) = delete;
    PseudoTerminal& operator=(const PseudoTerminal&) = delete;
    ~PseudoTerminal() { ::close(master_); }

    std::string showing(const std::string& script) const {
        return "exec > " + std::string(::ptsname(master_)) + " 2>&1; " + script;
    }

    /// Runs a program for which this is the keyboard too, for two minutes at most.
    std::string controlling(const std::string& program) const {
        return "exec timeout -s KILL 120 setsid sh -c 'exec " + program + " <> " +
               ::ptsname(master_) + " >&0 2>&0'";
    }

    void type(const std::string& keys) const {
        REQUIRE(::write(master_, keys.data(), keys.size()) == std::ssize(keys));
    }

    /// Until `wanted` has appeared, if it is given, or the terminal has closed.
    std::string read(const std::string& wanted = {}) const {
        std::string text;
        std::array<char, 4096> bytes{};
        while (wanted.empty() || text.find(wanted) == std::string::npos) {
            const auto count = ::read(master_, bytes.data(), bytes.size());
            if (count <= 0) {
                break;
            }
            text.append(bytes.data(), count);
        }
        std::erase(text, '\r');
        return text;
    }

private:
    int master_ = ::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
};

/// All that a script shows on a terminal.
inline std::string on_terminal(const Shell& shell, const std::string& script,
                               unsigned short columns = 80) {
    const PseudoTerminal terminal(columns);
    const Process process(shell.command(terminal.showing(script)));
    return terminal.read();
}

}  // namespace ecsd::test
