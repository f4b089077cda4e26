#pragma once

// The ecsd client library. This header brings in all of it; docs/cpp-client.md is its manual.

#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include <ecsd/batch.hpp>
#include <ecsd/commands.hpp>
#include <ecsd/history.hpp>
#include <ecsd/options.hpp>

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

    // These three need a server with a data directory.

    /// Returns once a snapshot of this moment is on the server's disk.
    Result<Moment> snapshot();
    /// Gives this moment a label. With `keep` it outlives pruning.
    Result<Moment> mark(std::string_view label, bool keep = false);
    /// Copies the server's data directory as of this moment, while others go on writing.
    Result<Backup> backup(const BackupSink& sink);

    // These two move the world of `ecsd replay --serve`, for all of its clients.

    /// To a sequence number, a label or an RFC 3339 time.
    Result<Moment> seek(std::string_view moment);
    /// By this many sequence numbers, either way.
    Result<Moment> step(std::int64_t count = 1);

    /// Waits for lines that a `read_log` with `follow` has asked for. If none come in time, the
    /// result has none and the client stays open. A restart of the server ends the following, with
    /// `no_connection`, until the next `read_log`.
    Result<LogLines> next_log_lines(std::chrono::milliseconds timeout);

    /// False once the client has been closed by an error.
    bool is_open() const;

    const ServerInfo& server() const;

    /// The latest moment that a reply has shown.
    WorldPosition position() const;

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

    Result<detail::Outcome> call(const detail::Action& action);
    detail::Connection& connection() const;

    std::shared_ptr<detail::Connection> connection_;
};

/// Fails with `no_connection` or `timed_out` if there is no server, or with the server's refusal.
Result<Client> connect(const Options& options = {});

}  // namespace ecsd
