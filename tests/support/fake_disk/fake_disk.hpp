#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "journal/disk/disk.hpp"

namespace ecsd::test {

/// A directory's contents, by name.
using Files = std::map<std::string, std::string>;

/// A directory in memory that knows what has been synced, and can break in all the ways that
/// `journal::Disk` allows. It must outlive its open files.
///
/// A crash leaves the disk itself alone and gives what the next start would find, so one run can
/// be crashed at each of its steps from `before_step`.
class FakeDisk final : public journal::Disk {
public:
    /// Anything that changes the disk.
    struct Step {
        enum class Kind : std::uint8_t {
            create,
            write,
            reserve,
            truncate,
            sync,
            rename,
            remove,
            sync_directory,
        };

        Kind kind;
        /// The name that the file was opened by. Empty for the directory.
        std::string name;
    };

    /// What a loss of power does to unsynced changes.
    enum class Loss : std::uint8_t {
        everything,
        nothing,
        /// The directory's changes arrive, and the files' do not.
        contents,
        /// Each change arrives, is lost or is torn, whatever became of those before it.
        random,
    };

    /// Thrown by the step that `crash_at` names and by all later ones. No product code catches it.
    struct Crash {};

    /// The files are synced.
    explicit FakeDisk(const Files& files = {});
    FakeDisk(const FakeDisk&) = delete;
    FakeDisk& operator=(const FakeDisk&) = delete;

    /// As a reader sees them now.
    Files files() const;

    Files after_power_loss(Loss loss, std::uint64_t seed = 0) const;

    /// The process has gone and the cache has not: all is there, and the power may still fail.
    std::unique_ptr<FakeDisk> after_kill() const;

    /// Changes a file both in the cache and on the disk, as rot does.
    void flip(const std::string& name, std::uint64_t offset);

    /// Steps count from 0.
    std::uint64_t steps() const { return steps_; }
    void crash_at(std::uint64_t step) { crash_step_ = step; }

    /// Called before each step.
    std::function<void(const Step&)> before_step = [](const Step&) {};

    /// Which steps fail with EIO. A write fails halfway. A file's sync forgets its unsynced
    /// changes, as Linux does: they can still be read, and no later sync stores them.
    std::function<bool(const Step&)> fails = [](const Step&) { return false; };

    /// A file that would grow beyond this total takes what is left, and fails with ENOSPC.
    std::uint64_t capacity_bytes = UINT64_MAX;
    /// Then a write needs as much free room as it is long, even within the file.
    bool copies_on_write = false;
    std::uint64_t used_bytes() const;

    bool is_locked() const override { return true; }
    std::uint64_t free_bytes() const override;
    std::optional<std::uint64_t> size_of(const std::string& name) const override;
    std::string path(const std::string& name) const override;
    std::vector<std::string> list() const override;
    std::shared_ptr<journal::File> open(const std::string& name, Access access) override;
    std::shared_ptr<journal::File> create(const std::string& name) override;
    void rename(const std::string& from, const std::string& to) override;
    void remove(const std::string& name) override;
    void sync() override;

private:
    struct Node;
    class OpenFile;
    using Entries = std::map<std::string, std::shared_ptr<Node>>;

    /// Atomic. Either name may be empty.
    struct Move {
        std::string from;
        std::string to;
        std::shared_ptr<Node> node;

        void apply(Entries& entries) const;
    };

    /// False if the step is to fail.
    bool begin(Step::Kind kind, const std::string& name);
    void begin_or_throw(Step::Kind kind, const std::string& name);
    void change(Move move);

    Entries cached_;
    Entries synced_;
    std::vector<Move> unsynced_;
    std::uint64_t steps_ = 0;
    std::uint64_t crash_step_ = UINT64_MAX;
};

}  // namespace ecsd::test
