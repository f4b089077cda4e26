#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <ecsd/result.hpp>

#include "commands/restore/past_family.hpp"
#include "net/readers/job.hpp"
#include "net/readers/readers.hpp"

namespace ecsd::net {

/// A session's Restore, from when its past is asked for until it has run.
class PendingRestore {
public:
    /// The past is read again if the world has overtaken the answer, but only so often.
    static constexpr int max_readings = 3;

    PendingRestore() = default;
    PendingRestore(const PendingRestore&) = delete;
    PendingRestore& operator=(const PendingRestore&) = delete;

    /// Forgets any answer. Unless there is one at once, `wake` is called when there is.
    void read(Readers& readers, const commands::FamilyQuestion& question,
              std::function<void()> wake);
    /// Stops the reader too.
    void clear() noexcept;

    bool is_reading() const noexcept { return job_ != nullptr; }
    bool may_read_again() const noexcept { return readings_ < max_readings; }
    const std::optional<Result<commands::PastFamily>>& answer() const noexcept { return answer_; }

private:
    std::unique_ptr<ReaderJob> job_;
    std::optional<Result<commands::PastFamily>> answer_;
    int readings_ = 0;
};

}  // namespace ecsd::net
