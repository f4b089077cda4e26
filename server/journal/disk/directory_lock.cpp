#include "journal/disk/directory_lock.hpp"

#include <condition_variable>
#include <mutex>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/random_id.hpp"

namespace ecsd::journal {
namespace {

bool try_flock(const Descriptor& file) {
    if (flock(file.number(), LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    if (errno != EWOULDBLOCK) {
        throw DiskError(errno, "lock", file.path());
    }
    return false;
}

bool may_keep_locks_to_one_mount(const Descriptor& directory) {
    struct statfs system{};
    directory.checked("read", [&] { return fstatfs(directory.number(), &system); });
    return system.f_type == FUSE_SUPER_MAGIC || system.f_type == NFS_SUPER_MAGIC ||
           system.f_type == V9FS_MAGIC;
}

}  // namespace

DirectoryLock::DirectoryLock(const Descriptor& directory)
    : directory_(directory), locked_directory_(directory, ".", O_RDONLY | O_DIRECTORY) {}

std::unique_ptr<DirectoryLock> DirectoryLock::take(const Descriptor& directory) {
    std::unique_ptr<DirectoryLock> lock(new DirectoryLock(directory));
    return lock->lock() ? std::move(lock) : nullptr;
}

DirectoryLock::~DirectoryLock() {
    renewer_ = {};
    try {
        if (!is_held()) {
            return;
        }
        if (removes_file_) {
            unlinkat(directory_.number(), lock_name, 0);
        } else if (holder_) {
            write_claim({});
        }
    } catch (const DiskError&) {
        return;  // The next writer waits for the claim to lapse.
    }
}

bool DirectoryLock::lock() {
    if (!try_flock(locked_directory_)) {
        return false;
    }
    const bool is_new = !directory_.size_of(lock_name);
    file_.emplace(directory_, lock_name, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (!try_flock(*file_) || !directory_.holds(lock_name, *file_) ||
        (may_keep_locks_to_one_mount(directory_) && !claim())) {
        return false;
    }
    removes_file_ = is_new;
    return true;
}

bool DirectoryLock::claim() {
    const auto found = read_claim();
    const auto lapse = std::chrono::steady_clock::now() + claim_lifetime;
    while (found != Claim{} && std::chrono::steady_clock::now() < lapse) {
        std::this_thread::sleep_for(claim_interval);
        if (read_claim() != found) {
            return false;
        }
    }
    holder_ = random_id();
    write_claim({*holder_});
    // Of two that start together, the later claim stands.
    std::this_thread::sleep_for(claim_interval);
    if (!is_held()) {
        return false;
    }
    renewer_ = std::jthread([this](const std::stop_token& stop) { renew_claim(stop); });
    return true;
}

void DirectoryLock::renew_claim(const std::stop_token& stop) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    for (Claim claim{holder_.value(), 1}; !stop.stop_requested(); ++claim.count) {
        try {
            if (is_held()) {
                write_claim(claim);
            }
        } catch (const std::exception&) {
            // If the claim lapses and is taken, `is_held` says so before the next reply.
            std::this_thread::sleep_for(claim_interval);
            continue;
        }
        stopped.wait_for(lock, stop, claim_interval, [] { return false; });
    }
}

bool DirectoryLock::is_held() const {
    return !holder_ || read_claim().holder == *holder_;
}

// Opening the file again makes the kernel drop what it has cached.
DirectoryLock::Claim DirectoryLock::read_claim() const {
    const Descriptor file(directory_, lock_name, O_RDONLY);
    Claim claim;
    file.checked("read", [&] { return pread(file.number(), &claim, sizeof claim, 0); });
    return claim;
}

void DirectoryLock::write_claim(const Claim& claim) const {
    const Descriptor& file = file_.value();
    file.checked("write", [&] { return pwrite(file.number(), &claim, sizeof claim, 0); });
    file.checked("sync", [&] { return fdatasync(file.number()); });
}

}  // namespace ecsd::journal
