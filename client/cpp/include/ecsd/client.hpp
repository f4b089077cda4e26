#pragma once

// The ecsd client library. This header brings in all of it; docs/cpp-client.md is its manual.

#include <chrono>
#include <memory>
#include <type_traits>
#include <utility>

#include <ecsd/batch.hpp>
#include <ecsd/commands.hpp>
#include <ecsd/options.hpp>

namespace ecsd {

/// One connection to a server, for one thread at a time. Each of its `Commands` is one request,
/// and blocks until the reply is there.
///
/// A refused request has changed nothing, and the client carries on. A time-out, a lost connection
/// or a malformed reply closes the client: requests in flight fail with that error and may or may
/// not have been applied, and later ones fail with `no_connection` and are not sent.
class Client : public Commands<Client, Result> {
public:
    Client(Client&& other) noexcept = default;
    Client& operator=(Client&& other) noexcept;
    /// Closes the connection, even if batches or tickets remain.
    ~Client();

    Batch batch();

    /// Waits for lines that a `read_log` with `follow` has asked for. If none come in time, the
    /// result has none and the client stays open.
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
