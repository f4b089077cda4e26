#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "journal/journal.hpp"
#include "simulation/timeline.hpp"

namespace ecsd::test::simulation {

/// Stands between a store and its journal, alters nothing, and tells the timeline what commits. A
/// client cannot, since its reply may never come.
class Witness final : public commands::History {
public:
    Witness(std::unique_ptr<journal::Journal> journal, Timeline& timeline)
        : journal_(std::move(journal)), timeline_(timeline) {
        journal_->on_progress = [this] { on_progress(); };
    }

    journal::Journal& journal() const { return *journal_; }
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
        commands::ByteReader in(record);
        const auto origin = commands::Origin::read(in);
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

    std::string_view feature() const override { return journal_->feature(); }
    commands::WorldTime now() const override { return journal_->now(); }
    bool includes(WorldPosition position) const override { return journal_->includes(position); }
    bool keeps_records() const override { return journal_->keeps_records(); }
    commands::Ticket awaited() const override { return journal_->awaited(); }
    commands::Ticket released() const override { return journal_->released(); }
    bool is_congested() const override { return journal_->is_congested(); }
    void flush() override { journal_->flush(); }
    void upkeep() override { journal_->upkeep(); }
    void run(const wire::Command& command, const commands::Origin& origin,
             const Answer& answer) override {
        journal_->run(command, origin, answer);
    }
    void disconnected(std::uint64_t connection) noexcept override {
        journal_->disconnected(connection);
    }
    std::optional<commands::HistoryStats> stats() override { return journal_->stats(); }

private:
    std::unique_ptr<journal::Journal> journal_;
    Timeline& timeline_;
    model::Handles planned_;
    commands::WorldTime next_expiry_attempt_{};
};

}  // namespace ecsd::test::simulation
