#include "support/daemon/process.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ecsd::test {
namespace {

constexpr int patience_ms = 180'000;

template <class Number>
Number checked(Number result, const char* call) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category(), call);
    }
    return result;
}

std::vector<char*> inherited_variables() {
    std::vector<char*> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        const std::string_view text = *variable;
        if (!text.starts_with("ECSD_") && !text.starts_with("NOTIFY_SOCKET=")) {
            variables.push_back(*variable);
        }
    }
    variables.push_back(nullptr);
    return variables;
}

}  // namespace

TemporaryDirectory::TemporaryDirectory() {
    auto pattern = (std::filesystem::temp_directory_path() / "ecsd-XXXXXX").string();
    checked(mkdtemp(pattern.data()) != nullptr ? 0 : -1, "mkdtemp");
    path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
    std::error_code left_behind;
    std::filesystem::remove_all(path_, left_behind);
}

std::string TemporaryDirectory::write(const std::string& name, std::string_view content) const {
    const auto file = path_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << content;
    return file.string();
}

std::string read_file(const std::filesystem::path& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

Process::Process(const std::vector<std::string>& arguments, std::string_view input) {
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (const auto& argument : arguments) {
        pointers.push_back(const_cast<char*>(argument.c_str()));
    }
    pointers.push_back(nullptr);
    const auto variables = inherited_variables();

    std::array<int, 2> pipe{};
    checked(pipe2(pipe.data(), O_CLOEXEC), "pipe2");
    const int in = checked(open(files_.write("in", input).c_str(), O_RDONLY | O_CLOEXEC), "open");
    const int err = checked(open(files_.write("err", "").c_str(), O_WRONLY | O_CLOEXEC), "open");
    pid_ = checked(fork(), "fork");
    if (pid_ == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        // A shell starts background jobs, such as a test run, with SIGINT ignored.
        std::signal(SIGINT, SIG_DFL);
        dup2(in, STDIN_FILENO);
        dup2(pipe[1], STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        execvpe(pointers.front(), pointers.data(), variables.data());
        _exit(127);
    }
    for (const int descriptor : {in, err, pipe[1]}) {
        close(descriptor);
    }
    output_ = pipe[0];
}

Process::~Process() {
    if (pid_ > 0) {
        kill(pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
    }
    close(output_);
}

void Process::signal(int number) const {
    if (pid_ > 0) {
        kill(pid_, number);
    }
}

bool Process::read_more() {
    pollfd readable{output_, POLLIN, 0};
    if (checked(poll(&readable, 1, patience_ms), "poll") == 0) {
        throw std::runtime_error("a program hangs; its standard error: " + errors());
    }
    std::array<char, 65'536> buffer;
    const auto count = checked(read(output_, buffer.data(), buffer.size()), "read");
    unread_.append(buffer.data(), count);
    return count > 0;
}

std::optional<std::string> Process::read_line() {
    while (unread_.find('\n') == std::string::npos) {
        if (!read_more()) {
            return std::nullopt;
        }
    }
    auto line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
}

std::string Process::errors() const {
    return read_file(files_.path() / "err");
}

Finished Process::wait() {
    while (read_more()) {
    }
    int status = 0;
    checked(pid_ > 0 ? waitpid(std::exchange(pid_, -1), &status, 0) : -1, "waitpid");
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            std::exchange(unread_, {}), errors()};
}

}  // namespace ecsd::test
