#pragma once

#include <functional>
#include <mutex>
#include <utility>

namespace ecsd {

/// Lets a thread that outlives a server give work to that server's thread.
class Mailbox {
public:
    using Work = std::function<void()>;

    /// While there is no `deliver`, work is thrown away.
    void lead_to(std::function<void(Work)> deliver) {
        const std::scoped_lock lock(mutex_);
        deliver_ = std::move(deliver);
    }

    void post(Work work) {
        const std::scoped_lock lock(mutex_);
        if (deliver_) {
            deliver_(std::move(work));
        }
    }

private:
    std::mutex mutex_;
    std::function<void(Work)> deliver_;
};

}  // namespace ecsd
