#include "journal/thread_scheduler.hpp"

#include <algorithm>
#include <csignal>
#include <new>
#include <system_error>
#include <utility>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memory/system_memory.hpp"

namespace ecsd::journal {
namespace {

constexpr std::chrono::milliseconds child_poll_interval{2};
constexpr int background_niceness = 10;

/// The child has only this thread. It must not log, and must not keep clients' sockets or the
/// directory's lock alive.
[[noreturn]] void run_child(const std::function<int()>& work, pid_t parent,
                            int directory) noexcept {
    std::signal(SIGINT, SIG_DFL);
    std::signal(SIGTERM, SIG_DFL);
    std::signal(SIGHUP, SIG_IGN);
    for (int descriptor = STDERR_FILENO + 1; descriptor < directory; ++descriptor) {
        close(descriptor);
    }
    closefrom(std::max(directory, STDERR_FILENO) + 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpriority(PRIO_PROCESS, 0, background_niceness);
    memory::offer_to_die_first();
    if (getppid() != parent) {
        std::raise(SIGKILL);
    }
    _exit(work());
}

std::optional<int> await_child(pid_t child, const std::stop_token& stop) {
    const auto deadline = std::chrono::steady_clock::now() + ThreadScheduler::child_timeout;
    int status = 0;
    pid_t found = 0;
    while ((found = waitpid(child, &status, WNOHANG)) == 0) {
        if (stop.stop_requested() || std::chrono::steady_clock::now() >= deadline) {
            kill(child, SIGKILL);
        }
        std::this_thread::sleep_for(child_poll_interval);
    }
    return found == child && WIFEXITED(status) ? std::optional{WEXITSTATUS(status)} : std::nullopt;
}

}  // namespace

ThreadScheduler::ThreadScheduler() {
    // It is inherited if it was ignored, and the kernel then throws a child's status away.
    std::signal(SIGCHLD, SIG_DFL);
    // The last lane's thread starts with its first work, which most servers never have.
    for (const Lane lane : {Lane::commits, Lane::chores, Lane::compression}) {
        start(workers_.at(static_cast<std::size_t>(lane)));
    }
}

void ThreadScheduler::start(Worker& worker) {
    worker.thread =
        std::jthread([this, &worker](const std::stop_token& stop) { serve(worker, stop); });
}

ThreadScheduler::~ThreadScheduler() {
    on_completion({});
}

void ThreadScheduler::on_completion(std::function<void()> notify) {
    const std::scoped_lock lock(mutex_);
    notify_ = std::move(notify);
    if (notify_ && !completions_.empty()) {
        notify_();
    }
}

void ThreadScheduler::serve(Worker& worker, const std::stop_token& stop) {
    if (&worker == &workers_.at(static_cast<std::size_t>(Lane::compression))) {
        // On Linux this holds for the one thread.
        setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), background_niceness);
    }
    while (true) {
        std::unique_lock lock(mutex_);
        if (!worker.wake.wait(lock, stop, [&] { return !worker.queue.empty(); })) {
            return;
        }
        const auto job = std::move(worker.queue.front());
        worker.queue.pop_front();
        lock.unlock();
        job();
    }
}

void ThreadScheduler::complete(std::function<void()> done) {
    const std::scoped_lock lock(mutex_);
    completions_.push_back(std::move(done));
    completed_.notify_one();
    if (notify_) {
        notify_();
    }
}

void ThreadScheduler::deliver() {
    while (true) {
        std::unique_lock lock(mutex_);
        if (completions_.empty()) {
            return;
        }
        const auto done = std::move(completions_.front());
        completions_.pop_front();
        lock.unlock();
        --outstanding_;
        done();
    }
}

void ThreadScheduler::post(Lane lane, std::function<Result<void>()> work,
                           std::function<void(const Result<void>&)> done) {
    auto& worker = workers_.at(static_cast<std::size_t>(lane));
    if (!worker.thread.joinable()) {
        try {
            start(worker);
        } catch (const std::system_error&) {
            throw std::bad_alloc();
        }
    }
    {
        const std::scoped_lock lock(mutex_);
        worker.queue.emplace_back([this, work = std::move(work), done = std::move(done)]() mutable {
            complete([result = work(), done = std::move(done)] { done(result); });
        });
    }
    ++outstanding_;
    worker.wake.notify_one();
}

void ThreadScheduler::fork(const Disk& disk, std::function<int()> work,
                           std::function<void(std::optional<int>)> done) {
    const pid_t parent = getpid();
    const pid_t child = ::fork();
    if (child == 0) {
        run_child(work, parent, disk.descriptor());
    }
    ++outstanding_;
    if (child < 0) {
        complete([done = std::move(done), error = errno] { done(error); });
        return;
    }
    const auto watcher = watchers_.emplace(watchers_.end());
    *watcher = std::jthread(
        [this, child, watcher, done = std::move(done)](const std::stop_token& stop) mutable {
            complete([this, watcher, status = await_child(child, stop), done = std::move(done)] {
                watchers_.erase(watcher);
                done(status);
            });
        });
}

void ThreadScheduler::drain() {
    while (outstanding_ > 0) {
        for (auto& watcher : watchers_) {
            watcher.request_stop();
        }
        {
            std::unique_lock lock(mutex_);
            completed_.wait(lock, [&] { return !completions_.empty(); });
        }
        deliver();
    }
}

}  // namespace ecsd::journal
