#include "replay/verification.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/failure.hpp"
#include "journal/files/snapshot.hpp"
#include "replay/segment_scan.hpp"
#include "world/state_hash.hpp"

namespace ecsd::replay {
namespace {

using journal::StoredFile;

constexpr Sequence no_bound{UINT64_MAX};

/// What a world and its snapshot must agree on. The hash leaves out free slots, but their
/// generations are what keeps a handle from being issued twice.
struct Fingerprint {
    explicit Fingerprint(const world::World& world) : hash(world::state_hash(world)) {
        generations.resize(world.entities().slot_count());
        for (std::uint32_t slot = 0; slot < generations.size(); ++slot) {
            generations[slot] = world.entities().generation(slot);
        }
    }

    std::uint32_t generation(std::size_t slot) const {
        return slot < generations.size() ? generations[slot] : 0;
    }

    std::string hash;
    std::vector<std::uint32_t> generations;
};

std::optional<std::string> difference(const Fingerprint& replayed, const Fingerprint& stored) {
    if (replayed.hash != stored.hash) {
        return fmt::format("it has hash {}, and replay gives {}", stored.hash, replayed.hash);
    }
    const auto slots = std::max(replayed.generations.size(), stored.generations.size());
    for (std::size_t slot = 0; slot < slots; ++slot) {
        const auto ours = replayed.generation(slot);
        const auto theirs = stored.generation(slot);
        if (ours != theirs) {
            return fmt::format("its free slot {} is at generation {}, and replay gives {}", slot,
                               theirs, ours);
        }
    }
    return std::nullopt;
}

class Verifier {
public:
    Verifier(Player& player, std::optional<Sequence> since, std::optional<Sequence> until)
        : player_(player),
          recording_(player.recording()),
          archive_(recording_.archive()),
          until_(until.value_or(no_bound)) {
        for (const Base& base : recording_.bases()) {
            if (since && base.sequence <= *since) {
                first_index_ = base.index;
            }
        }
    }

    Verification run() && {
        if (const auto manifest = archive_.check_manifest(); !manifest) {
            result_.damage.push_back(manifest.error().message);
        }
        check_segments();
        check_snapshots();
        replay();
        return std::move(result_);
    }

private:
    void blame(const StoredFile& file, std::string message) {
        blamed_.insert(&file);
        result_.damage.push_back(std::move(message));
    }

    void check_segments() {
        const auto& tail = recording_.tail();
        const auto count = archive_.segments.size();
        for (auto i = segment_after(archive_, first_index_); i < count; ++i) {
            const StoredFile& segment = archive_.segments[i];
            const bool is_last = !recording_.damage() && i == tail.segment;
            if (!check_segment(segment, is_last ? tail.offset : UINT64_MAX) && !is_last) {
                return;
            }
            if (is_last) {
                if (tail.remains_end > tail.offset && until_ == no_bound) {
                    result_.torn_tail = fmt::format(
                        "{} has {} bytes at offset {}, after sequence {}, that were not known to "
                        "be synced; a running server may be writing them, or else the next start "
                        "trims them",
                        segment.path, tail.remains_end - tail.offset, tail.offset,
                        number(recording_.end()));
                }
                return;
            }
        }
    }

    /// False once there is no more to check.
    bool check_segment(const StoredFile& segment, std::uint64_t end) {
        if (segment.header) {
            sequence_ = segment.header->sequence;
        }
        if (end == 0 || sequence_ >= until_) {
            return false;
        }
        ++result_.segments;
        if (!segment.header) {
            blame(segment, fmt::format("{} is damaged at offset 0: its header fails its checksum",
                                       segment.path));
            return true;
        }
        const auto on_record = [&](const journal::Record& record, std::uint64_t offset) {
            if (offset >= end || record.sequence > until_) {
                return false;
            }
            ++result_.records;
            sequence_ = record.sequence;
            last_index_ = record.index;
            return true;
        };
        const auto on_gap = [&](Gap gap) {
            if (gap.offset >= end || sequence_ >= until_) {
                return false;
            }
            blame(segment,
                  fmt::format("{} is damaged at offset {}: {} bytes after sequence {} "
                              "fail their checksum",
                              segment.path, gap.offset, gap.end - gap.offset, number(sequence_)));
            return true;
        };
        return scan_segment(segment, {on_record, on_gap});
    }

    void check_snapshots() {
        for (const auto* files : {&archive_.snapshots, &archive_.kept, &archive_.checkpoints}) {
            for (const auto& file : *files) {
                const bool is_later = file.header ? file.header->sequence > until_
                                                  : until_ != no_bound && file.index > last_index_;
                if (file.index < first_index_ || is_later) {
                    continue;
                }
                ++result_.snapshots;
                if (const auto checked = journal::check_snapshot(file); !checked) {
                    blame(file, checked.error().message);
                }
            }
        }
    }

    // Each snapshot replaces the replayed world once it has been compared, so that only one world
    // is in memory, and a fault is blamed on the stretch of journal that has it.
    void replay() {
        bool is_playing = false;
        for (const Base& base : recording_.bases()) {
            if (base.index < first_index_ || base.sequence > until_ ||
                blamed_.contains(base.snapshot)) {
                continue;
            }
            std::optional<Fingerprint> replayed;
            if (is_playing && play_until(base.index)) {
                replayed.emplace(player_.world());
            }
            note_sample_damage();
            if (const auto loaded = player_.load(base); !loaded) {
                blame(*base.snapshot, loaded.error().message);
                is_playing = player_.seek(base.sequence).has_value();
                continue;
            }
            if (replayed) {
                compare(*replayed, base);
            }
            is_playing = base.index >= recording_.oldest().index;
        }
        if (is_playing) {
            play_to_end();
        } else if (recording_.damage() && until_ == no_bound) {
            note_unreadable(recording_.last_ledger(), *recording_.damage());
        }
        note_sample_damage();
    }

    /// The samples of the last moment come after its record.
    void play_to_end() {
        if (!play_until(UINT64_MAX)) {
            return;
        }
        if (const auto sampled = player_.play_to(player_.sequence()); !sampled) {
            result_.damage.push_back(sampled.error().message);
        }
    }

    /// A file of samples that reaches across a snapshot is read twice.
    void note_sample_damage() {
        for (const auto& message : player_.sample_damage()) {
            if (std::ranges::count(result_.damage, message) == 0) {
                result_.damage.push_back(message);
            }
        }
    }

    /// False if something stopped it.
    bool play_until(std::uint64_t index) {
        while (player_.ledger().index < index &&
               (index != UINT64_MAX || player_.sequence() < until_)) {
            const auto record = player_.peek();
            if (!record) {
                note_unreadable(player_.ledger(), record.error());
                return false;
            }
            if (*record == nullptr) {
                break;
            }
            if (const auto applied = player_.apply(); !applied) {
                result_.damage.push_back(applied.error().message);
                return false;
            }
        }
        return true;
    }

    /// Of the record after `last_good`. A segment that is known to be damaged is not listed again.
    void note_unreadable(const journal::Ledger& last_good, const Error& error) {
        journal::Cursor cursor(archive_, last_good.index, last_good.sequence);
        static_cast<void>(cursor.next());
        if (!blamed_.contains(cursor.segment())) {
            result_.damage.push_back(error.message);
        }
    }

    void compare(const Fingerprint& replayed, const Base& base) {
        const auto found = difference(replayed, Fingerprint(player_.world()));
        if (found) {
            blame(*base.snapshot, fmt::format("replay to sequence {} does not reproduce {}: {}",
                                              number(base.sequence), base.snapshot->path, *found));
        } else {
            ++result_.snapshots_reproduced;
        }
    }

    Player& player_;
    const Recording& recording_;
    const journal::Archive& archive_;
    std::uint64_t first_index_ = 0;
    Sequence until_;

    /// How far the check of the segments has come.
    Sequence sequence_{};
    std::uint64_t last_index_ = 0;

    std::set<const StoredFile*> blamed_;
    Verification result_;
};

}  // namespace

Result<Verification> verify(Player& player, std::optional<Sequence> since,
                            std::optional<Sequence> until) {
    return journal::catching_disk_errors(
        [&]() -> Result<Verification> { return Verifier(player, since, until).run(); });
}

}  // namespace ecsd::replay
