#include "net/sockets/process_launcher.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <new>
#include <string>
#include <system_error>
#include <utility>

#include <asio/local/stream_protocol.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "net/readers/task.hpp"
#include "wire/frame_reader.hpp"

namespace ecsd::net {
namespace {

/// As for a snapshot. A lower priority would starve readers on a busy machine.
constexpr int reader_niceness = 10;
constexpr std::chrono::milliseconds reaping_interval{2};

/// On Linux both settings are the calling thread's alone. A batch thread that wakes up never takes
/// the processor from the world's.
void lower_thread_priority() noexcept {
    const sched_param none{};
    sched_setscheduler(0, SCHED_BATCH, &none);
    setpriority(PRIO_PROCESS, 0, reader_niceness);
}

/// The child keeps only standard error of what the daemon has open: no client's socket, and no
/// lock. Returns an `errno`.
int spawn_reader(int socket, int directory, pid_t& child) noexcept {
    posix_spawn_file_actions_t actions;
    if (const int error = posix_spawn_file_actions_init(&actions); error != 0) {
        return error;
    }
    const bool is_prepared =
        posix_spawn_file_actions_adddup2(&actions, socket, reader_socket) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, directory, reader_directory) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_addclosefrom_np(&actions, reader_directory + 1) == 0;
    const std::array<char*, 2> arguments{const_cast<char*>(reader_program_name), nullptr};
    const int error = is_prepared ? posix_spawn(&child, "/proc/self/exe", &actions, nullptr,
                                                arguments.data(), environ)
                                  : ENOMEM;
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

Result<void> explain_exit(int status) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0) {
        return {};
    }
    if (WIFEXITED(status)) {
        return failure(ErrorCode::unknown,
                       "the reader of the past ended with status {}; the live world is unharmed",
                       WEXITSTATUS(status));
    }
    return failure(
        ErrorCode::unknown,
        "the reader of the past was ended by signal {}{}; the live world is unharmed",
        WTERMSIG(status),
        WTERMSIG(status) == SIGKILL ? ", as happens when the machine runs out of memory" : "");
}

/// A process and its socket. Pending work keeps it alive until the process has been reaped.
class Child : public std::enable_shared_from_this<Child> {
public:
    Child(asio::io_context& io, std::pmr::memory_resource* buffers, Launcher::Events events)
        : socket_(io), timer_(io), input_(buffers), events_(std::move(events)) {}
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (own_end_ >= 0) {
            close(own_end_);
        }
    }

    /// On the launcher's thread, while nothing else here is used but `is_cancelled_`.
    void spawn(int directory) noexcept {
        std::array<int, 2> ends{-1, -1};
        if (is_cancelled_) {
            spawn_error_ = ECANCELED;
        } else if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            spawn_error_ = errno;
        } else {
            own_end_ = ends[0];
            spawn_error_ = spawn_reader(ends[1], directory, spawned_pid_);
            close(ends[1]);
        }
    }

    void take_over() {
        if (spawn_error_ != 0) {
            finish(failure(ErrorCode::limit_exceeded,
                           "cannot start a reader of the past from /proc/self/exe: {}",
                           std::generic_category().message(spawn_error_)));
            return;
        }
        pid_ = spawned_pid_;
        asio::error_code error;
        socket_.assign({}, own_end_, error);
        own_end_ = error ? own_end_ : -1;
        if (error || is_cancelled_) {
            kill(pid_, SIGKILL);
            reap();
        } else {
            report_progress();
        }
    }

    void cancel() noexcept {
        is_cancelled_ = true;
        asio::error_code never_open;
        socket_.close(never_open);
        if (pid_ == 0) {
            return;
        }
        kill(pid_, SIGKILL);
        try {
            reap();
        } catch (const std::bad_alloc&) {
            waitpid(pid_, nullptr, 0);
            finish({});
        }
    }

    bool can_write() const { return socket_.is_open() && !is_writing_; }

    // If this fails the process has gone, which reading finds out.
    void write(Frame bytes) {
        output_ = std::move(bytes);
        asio::async_write(socket_, asio::buffer(output_.bytes().data(), output_.size()),
                          [this, self = shared_from_this()](asio::error_code, std::size_t) {
                              is_writing_ = false;
                              output_ = {};
                              report_progress();
                          });
        is_writing_ = true;
    }

    Result<std::optional<Frame>> next(std::size_t max_bytes) {
        if (outcome_) {
            ECSD_TRY(*outcome_);
        }
        if (!socket_.is_open() || is_reading_) {
            return std::optional<Frame>{};
        }
        auto frame = input_.next(max_bytes);
        if (frame && !*frame) {
            read();
        }
        return frame;
    }

    bool is_done() const { return outcome_ && outcome_->has_value(); }

private:
    void read() {
        const auto space = input_.space();
        socket_.async_read_some(
            asio::buffer(space.data(), space.size()),
            [this, self = shared_from_this()](asio::error_code error, std::size_t count) {
                if (error) {
                    reap();
                    return;
                }
                is_reading_ = false;
                input_.received(count);
                report_progress();
            });
        is_reading_ = true;
    }

    /// Only this one process is waited for, since a snapshot's has a waiter of its own.
    void reap() {
        if (is_reaping_ || pid_ == 0) {
            return;
        }
        timer_.expires_after(reaping_interval);
        timer_.async_wait([this, self = shared_from_this()](asio::error_code /*cancelled*/) {
            is_reaping_ = false;
            if (int status = 0; waitpid(pid_, &status, WNOHANG) == 0) {
                reap();
            } else {
                finish(explain_exit(status));
            }
        });
        is_reaping_ = true;
    }

    void finish(Result<void> outcome) {
        pid_ = 0;
        outcome_ = std::move(outcome);
        report_progress();
        events_.on_gone();
    }

    void report_progress() const noexcept {
        try {
            if (!is_cancelled_) {
                events_.on_progress();
            }
        } catch (const std::bad_alloc&) {
            return;  // The reader's time runs out.
        }
    }

    std::atomic<bool> is_cancelled_ = false;
    // What `spawn` leaves for `take_over`.
    int spawn_error_ = 0;
    int own_end_ = -1;
    pid_t spawned_pid_ = 0;

    asio::local::stream_protocol::socket socket_;
    asio::steady_timer timer_;
    FrameReader input_;
    Frame output_;
    Launcher::Events events_;
    /// Zero unless the number is still this process's, and so safe to signal.
    pid_t pid_ = 0;
    bool is_reading_ = false;
    bool is_writing_ = false;
    bool is_reaping_ = false;
    std::optional<Result<void>> outcome_;
};

class OwnedChild final : public ReaderProcess {
public:
    explicit OwnedChild(std::shared_ptr<Child> child) : child_(std::move(child)) {}
    OwnedChild(const OwnedChild&) = delete;
    OwnedChild& operator=(const OwnedChild&) = delete;
    ~OwnedChild() override { child_->cancel(); }

    bool can_write() const override { return child_->can_write(); }
    void write(Frame bytes) override { child_->write(std::move(bytes)); }
    Result<std::optional<Frame>> next(std::size_t max_bytes) override {
        return child_->next(max_bytes);
    }
    bool is_done() const override { return child_->is_done(); }

private:
    std::shared_ptr<Child> child_;
};

}  // namespace

std::unique_ptr<ReaderProcess> ProcessLauncher::launch(int directory, Events events) {
    if (!thread_) {
        // It is inherited if it was ignored, and the kernel then throws a child's status away.
        std::signal(SIGCHLD, SIG_DFL);
        try {
            thread_.emplace(1);
        } catch (const std::system_error&) {
            throw std::bad_alloc();
        }
    }
    auto child = std::make_shared<Child>(io_, buffers_, std::move(events));
    auto process = std::make_unique<OwnedChild>(child);
    asio::post(*thread_, [&io = io_, child = std::move(child), directory]() mutable {
        lower_thread_priority();
        child->spawn(directory);
        asio::post(io, [child = std::move(child)] { child->take_over(); });
    });
    return process;
}

void ProcessLauncher::post(std::function<void()> work) {
    asio::post(io_, [this, work = std::move(work)] {
        work();
        after_work_();
    });
}

}  // namespace ecsd::net
