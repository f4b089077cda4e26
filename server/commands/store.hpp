#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <ecsd/position.hpp>

#include "access/rights.hpp"
#include "commands/audience.hpp"
#include "commands/context.hpp"
#include "commands/history.hpp"
#include "commands/host.hpp"
#include "commands/limits.hpp"
#include "commands/patience.hpp"
#include "commands/receipts.hpp"
#include "commands/removals.hpp"
#include "commands/replies/long_reply.hpp"
#include "commands/replies/reply_writer.hpp"
#include "commands/request.hpp"
#include "commands/rights/sight.hpp"
#include "commands/rules/held_expiries.hpp"
#include "commands/survey.hpp"
#include "expressions/compiler.hpp"
#include "records/operation_codec.hpp"
#include "wire/features.hpp"
#include "world/compactor.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

struct Outcome {
    /// The reply, whether or not it is a refusal.
    Frames reply;
    /// If set, it gives the frames instead.
    std::shared_ptr<LongReply> long_reply;
    std::optional<Error> refusal;
    BadHandles bad_handles;
};

/// A world, and the requests that change it, live or replayed.
class Store {
public:
    /// The world's memory is pooled apart from that of replies. Both must outlive the store.
    Store(const Limits& limits, std::pmr::memory_resource* world_memory,
          std::pmr::memory_resource* reply_memory);

    /// From now on the world has this history, whose parts must last as long as requests come. For
    /// a part that is null, it is a world in memory.
    void attach(const History& history) noexcept { history_ = no_history_.complete(history); }
    const History& history() const noexcept { return history_; }
    const WorldClock& clock() const noexcept { return *history_.clock; }
    const CommitLog& commit_log() const noexcept { return *history_.log; }
    Durability& durability() const noexcept { return *history_.durability; }
    HistoryAdmin& admin() const noexcept { return *history_.admin; }

    /// From now on `audience`, unless it is null, is told of changes.
    void show_to(Audience* audience) noexcept {
        audience_ = audience != nullptr ? audience : &no_audience_;
    }

    /// From now on, this is told of what goes wrong outside any request.
    void warn_through(std::function<void(std::string_view)> warn) { warn_ = std::move(warn); }

    /// For a world that has been loaded, so that no request has to wait for its ordered indexes.
    void build_indexes();

    /// All that this server has.
    Features features() const;

    /// Checks a request's rights, its features, its note and the number of its commands. It refuses
    /// one that writes if the commit log takes no change.
    Result<void> check(const Request& request) const;

    /// All of a request takes effect, or none of it. Entities that are due expire first, unless
    /// there are more than one batch: calls to `expire` must then do the rest.
    Outcome execute(const Request& request, Host& host);

    /// Despawns a batch of the entities whose deadlines have come, as one change. One that a
    /// relation holds back is set aside. False if none went or was set aside.
    bool expire();
    /// When that will next have work, if ever.
    std::optional<WorldTime> next_expiry() const;

    /// Takes a small step to free memory that the world has to spare. False if that was the last of
    /// a round, or there is nothing to do. Nothing that a client can see changes, but statistics.
    bool compact(const world::Compactor::Tuning& tuning = {}) noexcept;

    /// Applies the record that `CommitLog::append` was given for the next sequence number: an
    /// `Origin`, a list of operations, then the results. All of it takes effect, or none.
    Result<void> replay(std::span<const std::byte> record);

    /// Starts again, with an empty world that is at `sequence`. References to the old one dangle.
    void reset(Sequence sequence = {});

    /// Applies a list of operations from a snapshot. It takes no sequence number.
    Result<void> load(std::span<const std::byte> operations);
    /// The same for a sample. To the audience it is more of the last change.
    Result<void> apply_sample(std::span<const std::byte> operations);

    /// The world's components as a token has them now.
    const Sight& sight_of(const access::SharedRights& rights) const {
        return sights_.of(rights, world().catalog());
    }

    const Limits& limits() const noexcept { return limits_; }
    memory::MemoryLimit& memory() noexcept { return memory_; }
    const memory::MemoryLimit& memory() const noexcept { return memory_; }
    const world::World& world() const noexcept { return state_->world; }
    Sequence sequence() const noexcept { return state_->sequence; }
    Receipts& receipts() noexcept { return state_->receipts; }
    const Receipts& receipts() const noexcept { return state_->receipts; }

private:
    struct State {
        State(std::pmr::memory_resource* pool, const memory::MemoryLimit& limit, Sequence start)
            : world(pool), sequence(start), receipts(limit.share(Receipts::max_bytes)) {}

        world::World world;
        world::Compactor compactor{world};
        Sequence sequence;
        Removals removals;
        HeldExpiries held_expiries{world};
        Receipts receipts;
    };

    bool expire(WorldTime now);
    void expire_before_request(WorldTime now);
    bool despawn_expired(std::span<const Entity> entities, WorldTime now);
    bool is_expiry_behind() const noexcept;
    /// The only way to the world for a change. No reply reads it any more.
    world::World& world_to_change() noexcept;
    void finish_long_reply() noexcept;
    Result<void> attempt(const Request& request, std::optional<WorldTime> now, Host& host,
                         Outcome& outcome, std::optional<std::uint32_t>& command);
    /// All but the commit. Returns where the results start in the record, if the world changed.
    Result<std::optional<std::size_t>> run_commands(const Request& request, const Survey& survey,
                                                    std::optional<WorldTime> now,
                                                    world::Transaction& transaction,
                                                    Patience& patience, Host& host,
                                                    Outcome& outcome,
                                                    std::optional<std::uint32_t>& command);
    /// True if the request was applied before, and `outcome` now says so.
    Result<bool> recall(const Request& request, Outcome& outcome) const;
    Result<void> apply_all(records::ByteReader& in, const records::Origin& origin,
                           world::Transaction& transaction);
    void commit(world::Transaction& transaction, const records::Origin& origin,
                std::span<const std::byte> results) noexcept;

    Limits limits_;
    world::Limits world_limits_;
    memory::MemoryLimit memory_;
    std::pmr::memory_resource* world_memory_;
    std::pmr::memory_resource* reply_memory_;
    std::unique_ptr<State> state_;
    NoHistory no_history_;
    History history_ = no_history_.complete({});
    Audience no_audience_;
    Audience* audience_ = &no_audience_;
    std::function<void(std::string_view)> warn_ = [](std::string_view /*text*/) {};
    WorldTime no_expiry_before_{};
    /// When the last batch expired, if it left some that were due.
    WorldTime behind_until_{};
    /// The deadlines that requests have added while expiry was behind.
    std::size_t owed_expiries_ = 0;
    /// At most one still reads the world, so that a change waits for at most one copy.
    std::weak_ptr<LongReply> long_reply_;

    expressions::Compiler compiler_;
    mutable Sights sights_;

    // Kept between requests for their memory.
    records::ByteWriter record_;
    records::OperationReader operations_;
};

constexpr Sequence next_after(Sequence sequence) {
    return Sequence{number(sequence) + 1};
}

}  // namespace ecsd::commands
