#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include <ecsd/commands.hpp>
#include <ecsd/reply.hpp>

namespace ecsd {

/// Commands that run as one atomic request, each seeing the effects of those before it.
///
///     auto batch = client.batch();
///     batch.expect(hero, {.where = "Account.balance >= 50"});
///     const auto pet = batch.spawn(Position{});
///     const Entity entity = batch.execute().value()[pet];
///
/// A command's arguments are copied as it is added. If one is wrong, the batch is refused when it
/// is sent. Sending leaves the batch empty, ready for another request. A batch and its tickets use
/// their client's connection, so they belong to the same thread.
class Batch : public Commands<Batch, Promised> {
public:
    Batch(Batch&& other) noexcept;
    Batch& operator=(Batch&& other) noexcept;
    ~Batch();

    /// The commands in this request, staged ones included.
    std::size_t size() const;
    /// The encoded bytes that it holds, which `stage` would free.
    std::size_t unsent_bytes() const;

    /// Text for the journal to keep with this request, in place of the client's note.
    void note(std::string_view text);

    /// Has the journal keep what this request writes to sampled components, so no crash loses it.
    void journal_all();

    /// Sends the request and waits for its reply.
    Result<Reply> execute();

    /// Sends the request and does not wait, so that many can be on their way. They run in order.
    Ticket send();

    /// The same, but the request stays in the client until that next sends, waits or is flushed. So
    /// many small requests share one system call.
    Ticket queue();

    /// Sends what has been added so far, for the server to hold. Nothing takes effect before
    /// `execute` or `send`, and the numbering of commands and spawns carries on.
    ///
    /// Until then the client can make no other request, and components that are defined meanwhile
    /// are unknown. Only a disconnect discards staged commands, so the client is closed if such a
    /// batch is destroyed or is given a wrong argument. An error here is final for the request:
    /// `execute` returns it again.
    Result<void> stage();

private:
    friend class Client;
    friend Commands;
    struct State;

    explicit Batch(std::shared_ptr<detail::Connection> connection);

    template <class T>
    Promised<T> submit(const detail::Action& action, detail::Convert<T> convert) {
        return {add(action), convert};
    }

    detail::Place add(const detail::Action& action);
    State& state() const;

    std::unique_ptr<State> state_;
};

}  // namespace ecsd
