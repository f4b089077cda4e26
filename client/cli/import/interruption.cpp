#include "cli/import/interruption.hpp"

#include <csignal>
#include <string_view>

#include <unistd.h>

#include "cli/terminal/progress.hpp"

namespace ecsd::cli {
namespace {

volatile std::sig_atomic_t on_terminal = 0;

void say(std::string_view text) {
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, text.data(), text.size());
}

void announce(int signal) {
    if (on_terminal != 0) {
        say(Progress::erase_line);
    }
    say("ecsctl: interrupted. Nothing was imported.\n");
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

}  // namespace

void announce_interruptions() {
    on_terminal = ::isatty(STDERR_FILENO);
    std::signal(SIGINT, announce);
    std::signal(SIGTERM, announce);
}

void ignore_interruptions() {
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
}

}  // namespace ecsd::cli
