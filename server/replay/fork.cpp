#include "replay/fork.hpp"

#include <algorithm>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "journal/files/founding.hpp"
#include "journal/files/manifest.hpp"
#include "journal/files/ownership.hpp"
#include "replay/moment.hpp"

namespace ecsd::replay {
namespace {

namespace fs = std::filesystem;

/// Removes what a fork has made, unless it is told to `keep` it.
class Cleanup {
public:
    explicit Cleanup(const fs::path& target) {
        std::error_code error;
        for (auto path = fs::absolute(target, error);
             fs::symlink_status(path, error).type() == fs::file_type::not_found &&
             path != path.parent_path();
             path = path.parent_path()) {
            directories_.push_back(path);
        }
    }
    Cleanup(const Cleanup&) = delete;
    Cleanup& operator=(const Cleanup&) = delete;

    ~Cleanup() {
        std::error_code ignored;
        for (const auto* paths : {&files_, &directories_}) {
            for (const auto& path : *paths) {
                fs::remove(path, ignored);
            }
        }
    }

    void expect_file(fs::path path) { files_.push_back(std::move(path)); }

    void keep() {
        files_.clear();
        directories_.clear();
    }

private:
    std::vector<fs::path> files_;
    /// Innermost first. One that is not empty stays.
    std::vector<fs::path> directories_;
};

}  // namespace

Result<void> check_target(const fs::path& source, const fs::path& target) {
    std::error_code error;
    if (fs::exists(target, error)) {
        if (!fs::is_directory(target, error)) {
            return failure(ErrorCode::invalid_argument, "{} is a file; name a new directory",
                           printable(target.string()));
        }
        if (const auto disk = journal::open_directory(target, journal::Disk::Access::read)) {
            ECSD_TRY(journal::check_vacant(**disk));
        }
    }
    for (auto path = fs::weakly_canonical(fs::absolute(target, error), error);
         path != path.parent_path(); path = path.parent_path()) {
        if (fs::equivalent(path, source, error)) {
            return failure(ErrorCode::invalid_argument,
                           "{} is inside {}, which is only read; name a directory outside it",
                           printable(target.string()), printable(source.string()));
        }
    }
    return {};
}

Result<void> fork_world(const fs::path& target, const commands::Store& store,
                        const journal::Ledger& ledger, Id parent) {
    // It outlives the cleanup, so that its lock does.
    std::unique_ptr<journal::Disk> disk;
    Cleanup cleanup(target);
    const auto made = journal::catching_disk_errors([&]() -> Result<void> {
        auto opened = journal::open_directory(target, journal::Disk::Access::write);
        ECSD_TRY(opened);
        disk = std::move(*opened);
        ECSD_TRY(journal::check_vacant(*disk));
        cleanup.expect_file(target / journal::lock_name);
        cleanup.expect_file(target / journal::manifest_name);
        cleanup.expect_file(target / journal::unfinished_name(journal::manifest_name));
        cleanup.expect_file(target / journal::numbered_name(journal::snapshot_prefix, 0));
        ECSD_TRY(journal::found_world(*disk, store, ledger, parent, now()));
        cleanup.keep();
        return {};
    });
    return made ? made : failure(made.error().code, "{}. No world was made", made.error().message);
}

}  // namespace ecsd::replay
