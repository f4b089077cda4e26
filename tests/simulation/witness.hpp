#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "journal/journal.hpp"
#include "replication/leader/source.hpp"
#include "simulation/timeline.hpp"

namespace ecsd::test::simulation {

/// Stands between a store and its journal, alters nothing, and tells the timeline what commits. A
/// client cannot, since its reply may never come.
class Witness final : public commands::CommitLog {
public:
    Witness(std::unique_ptr<journal::Journal> journal, Timeline& timeline)
        : journal_(std::move(journal)), timeline_(timeline) {}

    journal::Journal& journal() const { return *journal_; }
    commands::History history() {
        auto history = journal_->history();
        history.log = this;
        return history;
    }
    replication::Source& offer_to_replicas(const commands::Store& store,
                                           const replication::Limits& limits) {
        source_.emplace(store, limits).attach(journal_.get());
        return *source_;
    }
    Occasion occasion() const { return {now(), now() < next_expiry_attempt_}; }

    void begin_change(bool only_takes_away) override { journal_->begin_change(only_takes_away); }
    void committed() noexcept override { journal_->committed(); }
    void place(std::span<Entity> planned) override {
        journal_->place(planned);
        planned_.assign(planned.begin(), planned.end());
    }

    Result<void> append(Sequence sequence, std::optional<commands::WorldTime> time,
                        std::span<const std::byte> record) override {
        auto appended = journal_->append(sequence, time, record);
        records::ByteReader in(record);
        const auto origin = records::Origin::read(in);
        if (origin.client == server_name && appended) {
            timeline_.expire(now());
        } else if (origin.client == server_name) {
            next_expiry_attempt_ = now() + std::chrono::seconds{1};
        } else if (appended) {
            timeline_.commit(origin, occasion(), planned_);
        } else {
            timeline_.turn_down({origin.id.low, origin.number});
        }
        return appended;
    }

    bool includes(WorldPosition position) const override { return journal_->includes(position); }
    records::Unsampled* unsampled() override { return journal_->unsampled(); }
    void charge(std::string_view client, const records::Shares& shares) noexcept override {
        journal_->charge(client, shares);
    }
    bool keeps_records() const override { return journal_->keeps_records(); }

private:
    commands::WorldTime now() const { return journal_->now(); }

    std::unique_ptr<journal::Journal> journal_;
    std::optional<replication::Source> source_;
    Timeline& timeline_;
    model::Handles planned_;
    commands::WorldTime next_expiry_attempt_{};
};

}  // namespace ecsd::test::simulation
