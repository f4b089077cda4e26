#pragma once

#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>

#include <asio/io_context.hpp>
#include <asio/thread_pool.hpp>

#include "net/readers/launcher.hpp"

namespace ecsd::net {

/// Starts readers from this program's own executable, even if that file has since been replaced.
class ProcessLauncher final : public Launcher {
public:
    /// `after_work` is called after all that was posted.
    ProcessLauncher(asio::io_context& io, std::pmr::memory_resource* buffers,
                    const std::function<void()>& after_work)
        : io_(io), buffers_(buffers), after_work_(after_work) {}

    std::unique_ptr<ReaderProcess> launch(int directory, Events events) override;
    void post(std::function<void()> work) override;

private:
    asio::io_context& io_;
    std::pmr::memory_resource* buffers_;
    const std::function<void()>& after_work_;
    /// It waits for each `exec`, so that the world's thread need not. Readers inherit its low
    /// priority, and the kernel kills them when it ends.
    std::optional<asio::thread_pool> thread_;
};

}  // namespace ecsd::net
