#include "net/pending_restore.hpp"

#include <cstddef>
#include <new>
#include <span>
#include <utility>

#include "base/failure.hpp"

namespace ecsd::net {

void PendingRestore::read(Readers& readers, const commands::FamilyQuestion& question,
                          std::function<void()> wake) {
    using commands::PastFamily;
    ++readings_;
    answer_.reset();
    const auto take = [this,
                       wake = std::move(wake)](const Result<std::span<const std::byte>>& bytes) {
        try {
            answer_.emplace(bytes ? PastFamily::decode(*bytes) : bytes.error());
        } catch (const std::bad_alloc&) {
            answer_.emplace(failure(ErrorCode::limit_exceeded, "the server is out of memory"));
        }
        job_.reset();
        wake();
    };
    if (auto job = readers.ask(question.encode(), PastFamily::max_encoded_bytes, take)) {
        job_ = std::move(*job);
    } else {
        answer_.emplace(job.error());
    }
}

void PendingRestore::clear() noexcept {
    job_.reset();
    answer_.reset();
    readings_ = 0;
}

}  // namespace ecsd::net
