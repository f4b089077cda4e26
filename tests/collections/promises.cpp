#include "collections/promises.hpp"

#include <array>
#include <csignal>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ecsd::test {

std::string abort_message(const std::function<void()>& action) {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        const rlimit no_core{};
        setrlimit(RLIMIT_CORE, &no_core);
        std::signal(SIGABRT, SIG_DFL);  // Catch2's handler would report a failure.
        dup2(ends[1], STDERR_FILENO);
        [&]() noexcept { action(); }();
        _exit(0);
    }
    close(ends[1]);
    std::string message;
    for (char byte = 0; read(ends[0], &byte, 1) == 1;) {
        message += byte;
    }
    close(ends[0]);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT ? message : std::string();
}

}  // namespace ecsd::test
