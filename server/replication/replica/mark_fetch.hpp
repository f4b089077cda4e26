#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <ecsd/result.hpp>

#include "journal/journal.hpp"
#include "replication/messages.hpp"

namespace ecsd::replication {

/// Gets a replica the snapshots of the kept marks that it lacks, over one link. It asks for a piece
/// at a time and stores that off the world's thread, so no record waits for it.
class MarkFetch {
public:
    /// `wake` is called when there is more to confirm.
    MarkFetch(const journal::Environment& environment, std::function<void()> wake)
        : environment_(environment), wake_(std::move(wake)) {}
    MarkFetch(const MarkFetch&) = delete;
    MarkFetch& operator=(const MarkFetch&) = delete;

    void take(KeptMarks kept) { lacking_ = std::move(kept); }
    void take(KeptPiece piece, journal::Marks& marks);
    /// The journal has taken this record of the leader's.
    void copied(const Record& record);
    /// Drops the file that is under way. It is fetched again, if it is still lacking.
    void cancel();

    /// Begins on the next snapshot that the journal lacks, unless one is under way.
    void go_on(journal::Journal& journal);
    bool is_done() const noexcept { return lacking_ && lacking_->marks.empty(); }
    const Wish& wish() const noexcept { return wish_; }

private:
    /// The scheduler's work has it while a piece is being stored.
    struct Job {
        journal::MarkInfo mark;
        Id lineage;
        std::shared_ptr<journal::File> file{};
        std::uint64_t offset = 0;

        Result<void> write(journal::Disk& disk, const KeptPiece& piece);
    };

    void ask();
    void finish(const Result<void>& outcome, journal::Marks& marks);
    void forget(const std::string& label);

    const journal::Environment& environment_;
    std::function<void()> wake_;
    /// Nothing until the leader has listed them.
    std::optional<KeptMarks> lacking_;
    std::shared_ptr<Job> job_;
    /// Set with `job_`. Work that ends after it has been dropped finds it gone.
    std::shared_ptr<bool> awaits_piece_;
    Wish wish_;
};

}  // namespace ecsd::replication
