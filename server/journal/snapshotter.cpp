#include "snapshotter.hpp"

#include <cerrno>
#include <utility>

#include "failure.hpp"
#include "snapshot.hpp"
#include "text.hpp"

namespace ecsd::journal {
namespace {

// A child's status is one of these, or else the errno that stopped it.
constexpr int written = 0;
constexpr int written_but_other_is_damaged = 255;

std::string unfinished(const std::string& name) {
    return std::string(unfinished_prefix) + name;
}

/// The entries of new segments may have been lost with it, so it stops the journal.
struct DirectorySyncError : DiskError {
    explicit DirectorySyncError(const DiskError& error) : DiskError(error) {}
};

void sync_directory(Disk& disk) {
    try {
        disk.sync();
    } catch (const DiskError& error) {
        throw DirectorySyncError(error);
    }
}

bool is_intact(Disk& disk, const std::string& name) {
    StoredFile stored{name, name, disk.open(name, Disk::Access::read)};
    if (stored.file) {
        stored.header = read_file_header(*stored.file);
    }
    return check_snapshot(stored).has_value();
}

Error child_error(std::optional<int> status, const std::string& path) {
    if (!status) {
        return failure(ErrorCode::disk_error, "the process that wrote {} was killed, or hung",
                       path);
    }
    return DiskError(*status, std::generic_category(), "cannot write " + path).error();
}

}  // namespace

Snapshotter::Snapshotter(const Environment& environment, const Settings& settings,
                         const commands::Store& store, const Manifest& manifest, Ledger& ledger,
                         Inventory& inventory, Appender& appender)
    : environment_(environment),
      settings_(settings),
      store_(store),
      manifest_(manifest),
      ledger_(ledger),
      inventory_(inventory),
      appender_(appender) {}

void Snapshotter::take(Done done) {
    waiting_.push_back(std::move(done));
    if (!is_taking_) {
        start();
    }
}

void Snapshotter::take_if_due() {
    if (!is_taking_ && environment_.steady_clock() >= paused_until_ &&
        inventory_.is_snapshot_due(settings_, ledger_.sequence, manifest_.created,
                                   environment_.wall_clock())) {
        start();
    }
}

void Snapshotter::start() {
    auto waiting = std::exchange(waiting_, {});
    std::optional<std::string> previous;
    if (!inventory_.snapshots.empty()) {
        previous = numbered_name(snapshot_prefix, inventory_.snapshots.back().index);
    }
    const auto name = numbered_name(snapshot_prefix, ledger_.index);
    if (name == previous) {
        for (const auto& done : waiting) {
            done({});
        }
        return;
    }

    is_taking_ = true;
    appender_.rotate();
    const Inventory::Snapshot entry{ledger_.index, ledger_.sequence, ledger_.time};
    write(name, ledger_, previous,
          [this, entry, name, waiting](const Result<std::uint64_t>& bytes) {
              is_taking_ = false;
              if (bytes) {
                  inventory_.snapshots.push_back({entry.index, entry.sequence, entry.time, *bytes});
                  environment_.log.write(log::Level::info,
                                         fmt::format("wrote {} ({}) at sequence {}", name,
                                                     byte_size(*bytes), number(entry.sequence)));
                  prune();
              } else {
                  paused_until_ = environment_.steady_clock() + pause_after_failure;
                  environment_.log.write(log::Level::error,
                                         "no snapshot was taken: " + bytes.error().message);
              }
              for (const auto& done : waiting) {
                  done(bytes ? Result<void>{} : bytes.error());
              }
              if (!is_taking_ && !waiting_.empty()) {
                  start();
              }
          });
}

void Snapshotter::keep(const MarkInfo& mark, Done done) {
    if (keeping_.size() >= max_kept_at_once) {
        done(failure(ErrorCode::limit_exceeded, "{} kept marks are still being written; try again",
                     max_kept_at_once));
        return;
    }
    keeping_.insert(lower_case(mark.label));
    Ledger ledger = ledger_;
    ledger.put_mark(mark);
    write(std::string(kept_prefix) + mark.label, ledger, std::nullopt,
          [this, label = mark.label, done = std::move(done)](const Result<std::uint64_t>& bytes) {
              keeping_.erase(lower_case(label));
              done(bytes ? Result<void>{} : bytes.error());
          });
}

bool Snapshotter::is_keeping(std::string_view label) const {
    return keeping_.contains(lower_case(label));
}

// The child also checks the snapshot before its own, so the two that pruning keeps are both good.
void Snapshotter::write(const std::string& name, const Ledger& ledger,
                        const std::optional<std::string>& to_check,
                        std::function<void(const Result<std::uint64_t>&)> done) {
    const auto salt = environment_.random().low;
    const auto work = [&] {
        Disk& disk = environment_.disk;
        try {
            write_snapshot(*disk.create(unfinished(name)), store_, ledger, manifest_.lineage, salt);
            if (!is_intact(disk, unfinished(name))) {
                return EIO;
            }
            return to_check && !is_intact(disk, *to_check) ? written_but_other_is_damaged : written;
        } catch (const DiskError& error) {
            return error.code().value();
        } catch (const std::bad_alloc&) {
            return ENOMEM;
        }
    };
    environment_.scheduler.fork(
        work, [this, name, to_check, done = std::move(done)](std::optional<int> status) {
            if (status == written_but_other_is_damaged) {
                set_aside(*to_check);
            } else if (status != written) {
                abandon(name, child_error(status, environment_.disk.path(name)), done);
                return;
            }
            appender_.sync([this, name, done] { publish(name, done); });
        });
}

void Snapshotter::publish(const std::string& name,
                          std::function<void(const Result<std::uint64_t>&)> done) {
    const auto bytes = std::make_shared<std::uint64_t>();
    chore(
        [name, bytes](Disk& disk) {
            const auto file = disk.open(unfinished(name), Disk::Access::read);
            *bytes = file ? file->size() : 0;
            disk.rename(unfinished(name), name);
            sync_directory(disk);
        },
        [this, name, bytes, done = std::move(done)](const Result<void>& renamed) {
            if (renamed) {
                done(*bytes);
            } else {
                abandon(name, renamed.error(), done);
            }
        });
}

void Snapshotter::abandon(const std::string& name, const Error& error,
                          std::function<void(const Result<std::uint64_t>&)> done) {
    chore([name](Disk& disk) { disk.remove(unfinished(name)); },
          [error, done = std::move(done)](const Result<void>&) { done(error); });
}

void Snapshotter::set_aside(const std::string& name) {
    environment_.log.write(log::Level::warn, fmt::format("{} is damaged; setting it aside",
                                                         environment_.disk.path(name)));
    std::erase_if(inventory_.snapshots, [&](const auto& snapshot) {
        return snapshot.index == number_in(name, snapshot_prefix);
    });
    chore([name](Disk& disk) { disk.rename(name, std::string(damaged_prefix) + name); });
}

void Snapshotter::prune() {
    if (is_taking_ || appender_.has_failed()) {
        return;
    }
    const auto names = inventory_.prune(settings_, environment_.wall_clock());
    if (names.empty()) {
        if (next_removal_ && environment_.steady_clock() >= *next_removal_) {
            remove({});
        }
        return;
    }
    const auto oldest = inventory_.snapshots.front().sequence;
    ledger_.drop_marks_before(oldest);
    environment_.log.write(log::Level::info,
                           fmt::format("pruning {} files; replay now starts at sequence {}",
                                       names.size(), static_cast<std::uint64_t>(oldest)));
    remove(names);
}

// One at a time and in order, so that neither a crash nor a failure leaves a gap in the middle.
void Snapshotter::remove(const std::vector<std::string>& names) {
    next_removal_.reset();
    chore(
        [names, unremoved = unremoved_](Disk& disk) {
            unremoved->insert(unremoved->end(), names.begin(), names.end());
            for (; !unremoved->empty(); unremoved->pop_front()) {
                disk.remove(unremoved->front());
                sync_directory(disk);
            }
        },
        [this](const Result<void>& removed) {
            if (!removed) {
                next_removal_ = environment_.steady_clock() + pause_after_failure;
                environment_.log.write(
                    log::Level::error,
                    removed.error().message + "; no later file is pruned until it has gone");
            }
        });
}

void Snapshotter::chore(std::function<void(Disk&)> work, Done done) {
    const auto is_fatal = std::make_shared<bool>();
    environment_.scheduler.post(
        Scheduler::Lane::chores,
        [&disk = environment_.disk, is_fatal, work = std::move(work)]() -> Result<void> {
            try {
                work(disk);
                return {};
            } catch (const DirectorySyncError& error) {
                *is_fatal = true;
                return error.error();
            } catch (const DiskError& error) {
                return error.error();
            }
        },
        [this, is_fatal, done = std::move(done)](const Result<void>& result) {
            if (*is_fatal) {
                appender_.fail(result.error());
            }
            if (done) {
                done(result);
            } else if (!result) {
                environment_.log.write(log::Level::error, result.error().message);
            }
        });
}

}  // namespace ecsd::journal
