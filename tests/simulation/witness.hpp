#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "commands/history.hpp"
#include "simulation/timeline.hpp"

namespace ecsd::test::simulation {

/// Stands between a store and its commit log, alters nothing, and tells the timeline what commits.
/// A client cannot, since its reply may never come.
class Witness final : public commands::CommitLog {
public:
    Witness(const commands::History& history, Timeline& timeline)
        : history_(history), log_(*history.log), timeline_(timeline) {}

    commands::History history() {
        auto history = history_;
        history.log = this;
        return history;
    }
    Occasion occasion() const {
        return {now(), now() < next_expiry_attempt_ || refusal() != nullptr};
    }

    /// Asked about each change. One that a deposed leader makes is not in the timeline, so nobody
    /// may ever be shown it.
    std::function<bool()> is_deposed = [] { return false; };

    void begin_change(bool only_takes_away) override { log_.begin_change(only_takes_away); }
    void committed() noexcept override { log_.committed(); }
    void place(std::span<Entity> planned) override {
        log_.place(planned);
        planned_.assign(planned.begin(), planned.end());
    }

    Result<void> append(Sequence sequence, std::optional<commands::WorldTime> time,
                        std::span<const std::byte> record) override {
        const bool is_void = is_deposed();
        auto appended = log_.append(sequence, time, record);
        if (is_void) {
            return appended;
        }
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

    bool is_replica() const override { return log_.is_replica(); }
    const Error* refusal() const override { return log_.refusal(); }
    bool includes(WorldPosition position) const override { return log_.includes(position); }
    records::Unsampled* unsampled() override { return log_.unsampled(); }
    void charge(std::string_view client, const records::Shares& shares) noexcept override {
        log_.charge(client, shares);
    }
    bool keeps_records() const override { return log_.keeps_records(); }

private:
    commands::WorldTime now() const { return history_.clock->now(); }

    commands::History history_;
    commands::CommitLog& log_;
    Timeline& timeline_;
    model::Handles planned_;
    commands::WorldTime next_expiry_attempt_{};
};

}  // namespace ecsd::test::simulation
