#include <csignal>
#include <cstdio>
#include <new>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "debugger/inquiry.hpp"
#include "flags/options.hpp"
#include "json/error_json.hpp"
#include "past/reader_main.hpp"
#include "repair_command.hpp"
#include "replay_command.hpp"
#include "serve.hpp"

namespace ecsd {
namespace {

/// The usual soft limit of 1,024 descriptors is far below the limits on connections and files.
void allow_all_descriptors() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/// Or a journal file could be opened as standard error, and have the log written into it.
void fill_standard_descriptors() {
    int descriptor = 0;
    do {
        descriptor = open("/dev/null", O_RDWR);
    } while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

/// The kernel drops a signal that PID 1 has no handler for, and the server sets its own only after
/// recovery. Until then, end as any other process would.
void stay_stoppable_as_pid_1() {
    if (getpid() == 1) {
        for (const int number : {SIGINT, SIGTERM}) {
            std::signal(number, [](int received) { _exit(128 + received); });
        }
    }
}

/// A signal that the parent had blocked stays blocked, and SIGTERM would then stop nothing.
void unblock_signals() {
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

ExitStatus status_of(const Error& error) {
    return debugger::is_bad_input(error) ? ExitStatus::bad_usage : ExitStatus::refused;
}

ExitStatus report(const Error& error) {
    std::fprintf(stderr, "ecsd: %s\n", printable(error.message).c_str());
    return status_of(error);
}

ExitStatus conclude(const Result<ExitStatus>& result) {
    return result ? *result : report(result.error());
}

/// For a command that damage stops.
ExitStatus conclude(const Result<ExitStatus>& result, const std::string& directory) {
    const auto status = conclude(result);
    if (!result && result.error().code == ErrorCode::damaged) {
        std::fprintf(stderr, "ecsd: `ecsd repair %s --into NEW` salvages what is left\n",
                     printable(directory).c_str());
    }
    return status;
}

struct Runner {
    ExitStatus operator()(ExitStatus status) const { return status; }
    ExitStatus operator()(const Options& options) const { return serve_live(options); }
    ExitStatus operator()(const ReplayOptions& options) const {
        return conclude(run_replay(options), options.directory);
    }
    ExitStatus operator()(const RepairOptions& options) const {
        return conclude(run_repair(options));
    }
    ExitStatus operator()(const debugger::SearchOptions& options) const {
        const auto found = debugger::search_directory(options);
        if (found) {
            return *found ? ExitStatus::done : ExitStatus::refused;
        }
        if (options.json) {
            std::fputs(error_json(found.error()).c_str(), stderr);
            return status_of(found.error());
        }
        return conclude(found.error(), options.directory);
    }
};

ExitStatus run(const Invocation& invocation) {
    try {
        return std::visit(Runner{}, invocation);
    } catch (const std::bad_alloc&) {
        return report({ErrorCode::limit_exceeded, "out of memory"});
    }
}

}  // namespace
}  // namespace ecsd

int main(int argc, char** argv) {
    ecsd::stay_stoppable_as_pid_1();
    ecsd::unblock_signals();
    ecsd::fill_standard_descriptors();
    // Neither a closed standard error nor a limit on file size may take the world with it.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    if (ecsd::past::is_reader(argc, argv)) {
        return ecsd::past::run_reader();
    }
    const auto invocation = ecsd::parse_options(argc, argv);
    ecsd::allow_all_descriptors();
    // Whatever ecsd makes, a Unix socket included, is for its owner alone.
    umask(S_IRWXG | S_IRWXO);
    return static_cast<int>(ecsd::run(invocation));
}
