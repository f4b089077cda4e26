#pragma once

// The ecsd client library. This header brings in all of it; docs/reference/cpp-client.md is its
// manual.

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/batch.hpp>
#include <ecsd/cluster.hpp>
#include <ecsd/commands.hpp>
#include <ecsd/event_stream.hpp>
#include <ecsd/history.hpp>
#include <ecsd/mirror.hpp>
#include <ecsd/options.hpp>
#include <ecsd/restoration.hpp>
#include <ecsd/search.hpp>
#include <ecsd/version.hpp>
#include <ecsd/watch.hpp>
#include <ecsd/watch_update.hpp>

namespace ecsd::detail {

/// Braces never make one, so `{}` is the filter that matches everything, and not an empty list.
template <class T>
concept EntityList = std::convertible_to<T, Target> && !std::same_as<T, Filter>;

}  // namespace ecsd::detail

namespace ecsd {

/// One connection to a server, for one thread at a time. Each of its `Commands` is one request,
/// and blocks until the reply is there.
///
/// A request that fails has not changed the world, unless its error is `outcome_unknown`. A lost
/// connection is restored, and nothing is applied twice. If that fails, or after a time-out or a
/// malformed reply, the client is closed, and sends nothing more.
class Client : public Commands<Client, Result> {
public:
    Client(Client&& other) noexcept = default;
    Client& operator=(Client&& other) noexcept;
    /// Closes the connection, even if batches or tickets remain.
    ~Client();

    Batch batch();

    /// Text for the journal to keep with each later request, such as `tick=8812`. Empty text ends
    /// that. It is refused unless it is UTF-8 of up to 1,024 bytes.
    Result<void> note(std::string_view text);

    /// While it is on, each request is as if it had called `Batch::journal_all`.
    void journal_all(bool is_on);

    // These need a server with a data directory.

    /// Returns once a snapshot of this moment is on the server's disk.
    Result<Moment> snapshot();
    /// Gives this moment a label.
    Result<Moment> mark(std::string_view label, const MarkOptions& options = {});
    /// Copies the server's data directory as of this moment, while others go on writing.
    Result<Backup> backup(const BackupSink& sink);
    /// Drops a label and its kept snapshot, and returns the moment that it marked.
    Result<Moment> unmark(std::string_view label);
    /// Puts an entity back as it was at a moment, with all that a despawn would then have taken
    /// along, in one change. The handle may be stale by now.
    Result<Restoration> restore(Entity entity, std::string_view moment,
                                const RestoreOptions& options = {});
    /// The same for the entity that had this name at the moment.
    Result<Restoration> restore(std::string_view name, std::string_view moment,
                                const RestoreOptions& options = {});

    /// Another client, which reads this world as it was at a moment: a sequence number, a label, an
    /// RFC 3339 time, or how long ago, as in `1h`. It needs a data directory, and a token with
    /// `history`.
    Result<Client> at(std::string_view moment) const;

    // These are for a cluster.

    /// Another client, with `Options::status_only`, of the member that this one has reached.
    Result<Client> member() const;
    /// For such a client of the leader. It returns once another member serves: the one with this
    /// address or start of an id, or else the leader's choice.
    Result<Succession> handover(std::string_view successor = {});
    /// For such a client, in a cluster that has lost its record or all of its in-sync members. With
    /// `allow_loss`, its member becomes the leader. Without, this only says what that may lose.
    Result<Succession> recover(const RecoverOptions& options = {});

    // Searches of history, which need a server with a data directory, and a token with `history`.
    // What is wrong with a name or a moment is the first thing that the stream gives.

    /// Each change to an entity, with old and new values. A name covers all that have held it.
    Result<EventStream> history(Entity entity, const HistoryOptions& options = {}) const;
    Result<EventStream> history(std::string_view entity, const HistoryOptions& options = {}) const;
    /// The commands of each request that changed the world.
    Result<EventStream> journal(const JournalOptions& options = {}) const;
    /// The same for each request as it is committed, in order and exactly once. It has no end, and
    /// outlasts a lost connection as the client does.
    Result<EventStream> feed(const FeedOptions& options = {}) const;
    /// The changes that would turn the world at one moment into the world at another.
    Result<EventStream> diff(std::string_view from, std::string_view to) const;
    /// The first request after which an entity matched: one `match` or `already`, or none.
    Result<EventStream> find(const Filter& filter, const FindOptions& options = {}) const;
    /// Not public: any of those, for ecsctl.
    Result<EventStream> search(const Search& search) const;

    // These two move the world of a client from `at`, or that of `ecsd replay --serve` for all of
    // its clients.

    /// To a sequence number, a label, an RFC 3339 time, or a duration ago such as `1h`.
    Result<Moment> seek(std::string_view moment);
    /// By this many sequence numbers, either way.
    Result<Moment> step(std::int64_t count = 1);

    /// Waits for lines that a `read_log` with `follow` has asked for. If none come in time, the
    /// result has none and the client stays open. A restart of the server ends the following, with
    /// `no_connection`, until the next `read_log`. In a cluster it goes on, with the new leader's
    /// log.
    Result<LogLines> next_log_lines(std::chrono::milliseconds timeout);

    /// Follows what `query<Ts...>(filter)` would return. Its callbacks run inside `poll`.
    template <class... Ts>
    Result<Watch> watch(const Filter& filter, std::type_identity_t<WatchCallbacks<Ts...>> callbacks,
                        const WatchOptions& options = {},
                        const std::vector<ElementRange>& ranges = {}) {
        return watch<Ts...>(Target(filter), std::move(callbacks), options, ranges);
    }

    /// Follows entities, by handle or name, while they are alive and have the required types.
    template <class... Ts, detail::EntityList Entities>
    Result<Watch> watch(const Entities& entities,
                        std::type_identity_t<WatchCallbacks<Ts...>> callbacks,
                        const WatchOptions& options = {},
                        const std::vector<ElementRange>& ranges = {}) {
        return start_watch(entities, detail::selection_of<Ts...>(ranges), options, true,
                           detail::UpdateDelivery<Ts...>::handler(std::move(callbacks)));
    }

    /// An untyped watch goes on after a migration, with a reset and the new descriptions.
    Result<Watch> watch_raw(const Filter& filter, const Selection& selection,
                            RawWatchCallback callback, const WatchOptions& options = {}) {
        return watch_raw(Target(filter), selection, std::move(callback), options);
    }

    template <detail::EntityList Entities>
    Result<Watch> watch_raw(const Entities& entities, const Selection& selection,
                            RawWatchCallback callback, const WatchOptions& options = {}) {
        return start_watch(entities, selection, options, false, handler_of(std::move(callback)));
    }

    /// Waits for updates of this client's watches, runs their callbacks, and returns how many
    /// updates there were: 0 if none came in time. Callbacks may make requests, and start and
    /// cancel watches. An exception from one ends its watch, and passes on to the caller.
    ///
    /// It fails once for each watch that has ended by itself, and for good if the client is closed.
    Result<std::size_t> poll(std::chrono::milliseconds timeout);

    /// Sends the requests that batches have queued.
    Result<void> flush();

    /// Waits for the reply to a request of no commands.
    Result<void> ping();

    /// Ends the connection, as an error would. Results and rows that it gave stay valid.
    void close();

    /// False once the client has been closed, by `close` or by an error.
    bool is_open() const;

    const ServerInfo& server() const;

    /// The latest moment that a reply or an update has shown.
    WorldPosition position() const;

    /// Returns once a replica has reached this position, such as that of a client which has written
    /// to its leader. Nothing that this client then asks is answered from an earlier moment. It
    /// fails with `behind` if the replica takes too long, and may then be called again.
    Result<void> wait_for(WorldPosition position);

private:
    friend Result<Client> connect(const Options& options);
    friend Commands;

    explicit Client(std::shared_ptr<detail::Connection> connection)
        : connection_(std::move(connection)) {}

    template <class T>
    Result<T> submit(const detail::Action& action, detail::Convert<T> convert) {
        auto outcome = call(action);
        if (!outcome) {
            return outcome.error();
        }
        if constexpr (std::is_void_v<T>) {
            return {};
        } else {
            return convert(std::move(*outcome));
        }
    }

    static detail::UpdateHandler handler_of(RawWatchCallback callback);
    Result<Watch> start_watch(const Target& target, const Selection& selection,
                              const WatchOptions& options, bool is_typed,
                              detail::UpdateHandler handler);

    Result<detail::Outcome> call(const detail::Action& action);
    detail::Connection& connection() const;

    std::shared_ptr<detail::Connection> connection_;
};

/// Fails with `no_connection` or `timed_out` if there is no server, or none whose certificate it
/// trusts; or with the server's refusal, such as `access_denied`.
Result<Client> connect(const Options& options = {});

}  // namespace ecsd
