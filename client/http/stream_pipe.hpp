#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ecsd::http {

/// Carries a streamed body from the thread that makes it to the one that sends it, holding one part
/// at a time.
class StreamPipe {
public:
    /// Waits until the part before has been read. False once the pipe is closed.
    bool write(std::string_view part) {
        std::unique_lock lock(mutex_);
        writable_.wait(lock, [&] { return closed_ || read_ == part_.size(); });
        if (!closed_) {
            part_ = part;
            read_ = 0;
        }
        return !closed_;
    }

    /// Never waits. Gives how many bytes it has copied, or nothing at the end.
    std::optional<std::size_t> read(std::span<char> into) {
        const std::scoped_lock lock(mutex_);
        const std::size_t count = part_.copy(into.data(), into.size(), read_);
        read_ += count;
        writable_.notify_one();
        return count == 0 && closed_ ? std::nullopt : std::optional(count);
    }

    /// From either end. What has been written can still be read.
    void close() {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
        writable_.notify_one();
    }

private:
    std::mutex mutex_;
    std::condition_variable writable_;
    std::string part_;
    std::size_t read_ = 0;
    bool closed_ = false;
};

}  // namespace ecsd::http
