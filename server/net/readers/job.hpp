#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include <ecsd/result.hpp>

#include "net/readers/reader.hpp"

namespace ecsd::net {

/// A question that the server itself has put to a reader. Destroying it cancels it.
class ReaderJob {
public:
    /// The bytes last for the call, and are aligned as a frame is. It may destroy the job.
    using Done = std::function<void(const Result<std::span<const std::byte>>& answer)>;

    ReaderJob(std::size_t max_answer_bytes, Done done)
        : max_answer_bytes_(max_answer_bytes), done_(std::move(done)) {}

private:
    friend class Readers;

    void poll();

    std::size_t max_answer_bytes_;
    Done done_;
    /// Null once it has answered.
    std::unique_ptr<Reader> reader_;
    /// For work that has been posted, and may outlive the job.
    std::shared_ptr<ReaderJob*> self_ = std::make_shared<ReaderJob*>(this);
};

}  // namespace ecsd::net
