#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include <ecsd/result.hpp>

#include "wire/frame.hpp"

namespace ecsd::net {

/// The daemon's end of a reader's process. Nothing here waits. Destroying it kills the process.
class ReaderProcess {
public:
    virtual ~ReaderProcess() = default;

    /// Only then may more be written.
    virtual bool can_write() const = 0;
    virtual void write(Frame bytes) = 0;

    /// The next whole frame, if it is there. Only this call makes more be read, which is the
    /// back-pressure. After the last frame it fails, unless the process ended well.
    virtual Result<std::optional<Frame>> next(std::size_t max_bytes) = 0;
    /// It has ended well, and `next` has given all of its frames.
    virtual bool is_done() const = 0;
};

/// Starts readers' processes. It calls back on the world's thread, and never within a call to it.
class Launcher {
public:
    struct Events {
        /// Something that the process was asked may now have another answer.
        std::function<void()> on_progress;
        /// The process no longer exists. This comes once, even after it has been destroyed.
        std::function<void()> on_gone;
    };

    virtual ~Launcher() = default;

    virtual std::unique_ptr<ReaderProcess> launch(int directory, Events events) = 0;
    virtual void post(std::function<void()> work) = 0;
};

}  // namespace ecsd::net
