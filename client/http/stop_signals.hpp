#pragma once

#include <csignal>

namespace ecsd::http {

/// Holds SIGINT and SIGTERM back from this thread, and from those that it starts, for `wait`.
class StopSignals {
public:
    StopSignals() {
        sigemptyset(&signals_);
        sigaddset(&signals_, SIGINT);
        sigaddset(&signals_, SIGTERM);
        ::pthread_sigmask(SIG_BLOCK, &signals_, &previous_);
    }

    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals() { release(); }

    /// After the first signal, a second one ends the program at once.
    void wait() {
        int number = 0;
        ::sigwait(&signals_, &number);
        release();
    }

private:
    void release() { ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

    sigset_t signals_{};
    sigset_t previous_{};
};

}  // namespace ecsd::http
