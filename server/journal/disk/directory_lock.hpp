#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <thread>

#include <ecsd/position.hpp>

#include "journal/disk/descriptor.hpp"

namespace ecsd::journal {

/// Keeps every other writer out of a directory for as long as it lives.
///
/// It locks the directory, which nobody can remove from under it, and a file there, which a network
/// file system locks on its server. Some of those keep each mount's locks to that mount. So on all
/// of them the holder also writes a claim into the file, again and again, and a newcomer that sees
/// the claim change stays out.
class DirectoryLock {
public:
    static constexpr std::chrono::milliseconds claim_interval{250};
    /// A claim that has stood still for this long is that of a writer which has died.
    static constexpr std::chrono::seconds claim_lifetime{3};

    /// Null if another writer has it. The directory must outlive the lock.
    static std::unique_ptr<DirectoryLock> take(const Descriptor& directory);

    DirectoryLock(const DirectoryLock&) = delete;
    DirectoryLock& operator=(const DirectoryLock&) = delete;
    ~DirectoryLock();

    /// False if this process stood still for so long that another has taken over.
    bool is_held() const;

    /// Without this, a file that was made for the lock goes with it.
    void keep_file() noexcept { removes_file_ = false; }

private:
    struct Claim {
        Id holder;
        std::uint64_t count = 0;

        bool operator==(const Claim&) const = default;
    };

    explicit DirectoryLock(const Descriptor& directory);

    bool lock();
    bool claim();
    void renew_claim(const std::stop_token& stop) const;
    Claim read_claim() const;
    void write_claim(const Claim& claim) const;

    const Descriptor& directory_;
    /// Apart from `directory_`, which a forked child keeps.
    Descriptor locked_directory_;
    std::optional<Descriptor> file_;
    std::atomic<bool> removes_file_ = false;
    /// Set where claims are used.
    std::optional<Id> holder_;
    std::jthread renewer_;
};

}  // namespace ecsd::journal
