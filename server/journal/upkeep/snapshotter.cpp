#include "journal/upkeep/snapshotter.hpp"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "journal/files/snapshot.hpp"

namespace ecsd::journal {
namespace {

// A child's status is one of these, or else the errno that stopped it.
constexpr int written = 0;
constexpr int written_but_other_is_damaged = 255;

constexpr int pause_per_attempt = 10;

bool is_intact(Disk& disk, const std::string& name) {
    StoredFile stored{name, name, disk.open(name, Disk::Access::read)};
    if (stored.file) {
        stored.header = read_file_header(*stored.file);
    }
    return check_snapshot(stored).has_value();
}

/// Gives the file's size.
std::uint64_t give_name(Disk& disk, const std::string& name) {
    const auto bytes = disk.size_of(unfinished_name(name)).value_or(0);
    disk.rename(unfinished_name(name), name);
    disk.sync();
    return bytes;
}

Error child_error(std::optional<int> status, const std::string& path) {
    if (!status) {
        return failure(ErrorCode::disk_error, "the process that wrote {} was killed, or hung",
                       path);
    }
    return DiskError(*status, "write", path).error();
}

}  // namespace

Snapshotter::Snapshotter(const Environment& environment, const commands::Store& store, Id lineage,
                         const Ledger& ledger, Inventory& inventory, Appender& appender,
                         Sampler& sampler, CommitPoint& commit_point, std::function<void()> on_done)
    : environment_(environment),
      store_(store),
      lineage_(lineage),
      ledger_(ledger),
      inventory_(inventory),
      appender_(appender),
      sampler_(sampler),
      commit_point_(commit_point),
      on_done_(std::move(on_done)) {}

void Snapshotter::take(Done done) {
    waiting_.push_back(done ? std::move(done) : [](const Result<void>&) {});
    if (!is_taking_) {
        start_snapshot();
    }
}

void Snapshotter::take_checkpoint() {
    invariant(!is_taking_, "snapshots are taken one at a time");
    start(checkpoint_prefix, std::nullopt, {});
}

// The child also checks the snapshot before its own, so the two that pruning keeps are both good.
void Snapshotter::start_snapshot() {
    auto waiting = std::exchange(waiting_, {});
    std::optional<std::string> previous;
    if (!inventory_.snapshots.empty()) {
        previous = numbered_name(snapshot_prefix, inventory_.snapshots.back().index);
    }
    if (numbered_name(snapshot_prefix, ledger_.index) == previous) {
        for (const auto& done : waiting) {
            done({});
        }
        return;
    }
    appender_.rotate();
    start(snapshot_prefix, previous, std::move(waiting));
}

void Snapshotter::start(std::string_view prefix, const std::optional<std::string>& to_check,
                        std::vector<Done> waiting) {
    is_taking_ = true;
    write(numbered_name(prefix, ledger_.index), ledger_, to_check,
          [this, prefix, entry = entry_for(ledger_), saved_time = replay_time_,
           started = environment_.steady_clock(),
           waiting = std::move(waiting)](const Result<std::uint64_t>& bytes) mutable {
              is_taking_ = false;
              if (bytes) {
                  entry.bytes = *bytes;
                  replay_time_ -= saved_time;
                  note_written(prefix, entry);
              } else {
                  note_failure(bytes.error(), started);
              }
              for (const auto& done : waiting) {
                  done(bytes ? Result<void>{} : bytes.error());
              }
              on_done_();
              if (!is_taking_ && !waiting_.empty()) {
                  start_snapshot();
              }
          });
}

void Snapshotter::note_written(std::string_view prefix, const Inventory::Snapshot& entry) {
    const bool is_checkpoint = prefix == checkpoint_prefix;
    const auto old = std::exchange(inventory_.checkpoint, std::nullopt);
    if (is_checkpoint) {
        inventory_.checkpoint = entry;
    } else {
        inventory_.snapshots.push_back(entry);
    }
    if (old && (!is_checkpoint || old->index != entry.index)) {
        do_chore(environment_, appender_,
                 [name = numbered_name(checkpoint_prefix, old->index)](Disk& disk) {
                     disk.remove(name);
                 });
    }
    was_full_ = false;
    environment_.log.announce(
        is_checkpoint ? log::Level::debug : log::Level::info,
        fmt::format("wrote {} ({}) at sequence {}", numbered_name(prefix, entry.index),
                    byte_size(entry.bytes), number(entry.sequence)));
}

void Snapshotter::note_failure(const Error& error, std::chrono::steady_clock::time_point started) {
    const auto now = environment_.steady_clock();
    const bool is_full = error.code == ErrorCode::disk_full;
    paused_until_ = now + (is_full ? std::clamp<Duration>(pause_per_attempt * (now - started),
                                                          least_pause, pause_after_failure)
                                   : pause_after_failure);
    const bool is_news = !std::exchange(was_full_, is_full) || !is_full;
    if (is_news && error.code != ErrorCode::shutting_down) {
        environment_.log.write(log::Level::error, "no snapshot was taken: " + error.message);
    }
}

Result<void> Snapshotter::write_now(std::string_view prefix) {
    const auto name = numbered_name(prefix, ledger_.index);
    return catching_disk_errors([&] {
        try {
            write_unfinished(name, ledger_, environment_.random().low);
        } catch (const DiskError&) {
            environment_.disk.remove(unfinished_name(name));
            throw;
        }
        note_written(prefix, entry_for(ledger_, give_name(environment_.disk, name)));
        return Result<void>{};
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
    write(kept_name(mark.label), ledger, std::nullopt,
          [this, label = mark.label, done = std::move(done)](const Result<std::uint64_t>& bytes) {
              keeping_.erase(lower_case(label));
              done(bytes ? Result<void>{} : bytes.error());
          });
}

bool Snapshotter::is_keeping(std::string_view label) const {
    return keeping_.contains(lower_case(label));
}

void Snapshotter::write_unfinished(const std::string& name, const Ledger& ledger,
                                   std::uint64_t salt) const {
    Disk& disk = environment_.disk;
    write_snapshot(*disk.create(unfinished_name(name)), store_, ledger, lineage_, salt);
    if (!is_intact(disk, unfinished_name(name))) {
        throw DiskError(EIO, "write", disk.path(name));
    }
}

void Snapshotter::write(const std::string& name, const Ledger& ledger,
                        const std::optional<std::string>& to_check, Written done) {
    // It is on the disk first, so that a replay comes to the same values wherever it starts.
    sampler_.take_all();
    appender_.start_afresh();
    const auto salt = environment_.random().low;
    const auto work = [&] {
        try {
            write_unfinished(name, ledger, salt);
            return to_check && !is_intact(environment_.disk, *to_check)
                       ? written_but_other_is_damaged
                       : written;
        } catch (const DiskError& error) {
            return error.code().value();
        } catch (const std::bad_alloc&) {
            return ENOMEM;
        }
    };
    environment_.scheduler.fork(
        environment_.disk, work,
        [this, name, to_check, index = ledger.index,
         done = std::move(done)](std::optional<int> status) {
            const bool sets_aside = status == written_but_other_is_damaged;
            if (status != written && !sets_aside) {
                abandon(name, child_error(status, environment_.disk.path(name)), done);
                return;
            }
            if (sets_aside) {
                set_aside(*to_check);
            }
            publish_when_safe(name, index, done);
        });
}

void Snapshotter::publish_when_safe(const std::string& name, std::uint64_t index,
                                    const Written& done) {
    // Rule `snapshot_committed` of tests/failover_model.
    const auto once_committed = [this, name, done](const Result<void>& committed) {
        committed ? publish(name, done) : abandon(name, committed.error(), done);
    };
    appender_.sync([this, index, once_committed](const Result<void>& synced) {
        if (synced) {
            sampler_.when_written([this, index, once_committed] {
                commit_point_.when_reached(index, once_committed);
            });
        } else {
            once_committed(synced);
        }
    });
}

void Snapshotter::publish(const std::string& name, Written done) {
    const auto bytes = std::make_shared<std::uint64_t>();
    do_chore(
        environment_, appender_, [name, bytes](Disk& disk) { *bytes = give_name(disk, name); },
        [this, name, bytes, done = std::move(done)](const Result<void>& renamed) {
            if (renamed) {
                done(*bytes);
            } else {
                abandon(name, renamed.error(), done);
            }
        });
}

void Snapshotter::abandon(const std::string& name, const Error& error, Written done) {
    do_chore(
        environment_, appender_, [name](Disk& disk) { disk.remove(unfinished_name(name)); },
        [error, done = std::move(done)](const Result<void>&) { done(error); });
}

void Snapshotter::set_aside(const std::string& name) {
    environment_.log.write(log::Level::warn, fmt::format("{} is damaged; setting it aside",
                                                         environment_.disk.path(name)));
    std::erase_if(inventory_.snapshots, [&](const auto& snapshot) {
        return snapshot.index == number_in(name, snapshot_prefix);
    });
    do_chore(environment_, appender_,
             [name](Disk& disk) { disk.rename(name, std::string(damaged_prefix) + name); });
}

}  // namespace ecsd::journal
