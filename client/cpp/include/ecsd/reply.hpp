#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include <ecsd/detail/outcome.hpp>
#include <ecsd/position.hpp>
#include <ecsd/result.hpp>
#include <ecsd/target.hpp>

namespace ecsd::detail {

class Connection;
class ReplyDecoder;

/// Where a command stands in its batch.
struct Place {
    /// Tells one use of a batch from all others in the process.
    std::uint64_t request = 0;
    std::uint32_t command = 0;
    SpawnRange spawned;
};

template <class T>
concept SpawnResult = std::same_as<T, Entity> || std::same_as<T, std::vector<Entity>>;

}  // namespace ecsd::detail

namespace ecsd {

/// Stands for the result of one command in a batch: `reply[promised]` gives it.
template <class T>
class Promised {
public:
    /// The command's place in its batch, as in `Error::command`.
    std::uint32_t command() const { return place_.command; }

    /// A handle for one of a spawn's entities that works within the same batch, as a target and
    /// in handle fields.
    Entity pending(std::size_t index = 0) const
        requires detail::SpawnResult<T>
    {
        invariant(index < place_.spawned.count, "a pending handle is for one of the spawned");
        return pending_entity(place_.spawned.first + static_cast<std::uint32_t>(index));
    }

    /// All of a spawn's entities, for a later command in the same batch.
    operator Target() const
        requires detail::SpawnResult<T>
    {
        return place_.spawned;
    }

private:
    friend class Batch;
    friend class Reply;

    Promised(detail::Place place, detail::Convert<T> convert) : place_(place), convert_(convert) {}

    detail::Place place_;
    detail::Convert<T> convert_;
};

/// Thrown for a result that a `Reply` does not have. It is not an `Exception`, because the request
/// was not refused.
class ResultLost : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The results of a batch that the server accepted. It may outlive its client.
class Reply {
public:
    /// The moment that it shows: the request's own number if that changed the world.
    Sequence sequence() const;

    /// False only for a read or a log command in a batch that also writes, if the batch was applied
    /// and its reply was lost with a connection: the server remembers only the results of writes.
    template <class T>
    bool has(const Promised<T>& promised) const {
        return has(promised.place_);
    }

    /// Throws `ResultLost` unless it `has` the result. Aborts if `promised` is from another
    /// request.
    template <class T>
    T operator[](const Promised<T>& promised) const {
        return promised.convert_(outcome(promised.place_));
    }

private:
    friend class Ticket;

    explicit Reply(std::shared_ptr<const detail::ReplyDecoder> decoder)
        : decoder_(std::move(decoder)) {}

    bool has(const detail::Place& place) const;
    detail::Outcome outcome(const detail::Place& place) const;

    std::shared_ptr<const detail::ReplyDecoder> decoder_;
};

/// Takes each chunk of a batch's queries and gets as it arrives. `so_far` holds the results of the
/// commands before `command`; asking it for others aborts.
using ChunkSink = std::function<void(const Reply& so_far, std::uint32_t command, const Chunk&)>;

/// A request that has been sent. Tickets may be redeemed in any order. Dropping one drops the
/// reply, and does not cancel the request.
class [[nodiscard]] Ticket {
public:
    Ticket(Ticket&&) noexcept = default;
    Ticket& operator=(Ticket&&) noexcept = default;
    ~Ticket() = default;

    /// Waits for the reply, or for the reason that there is none.
    Result<Reply> receive();

    /// The same, in constant memory: chunks go to `sink` and are not kept. In the reply, queries
    /// and gets of many entities then have their counts and no chunks.
    Result<Reply> receive(const ChunkSink& sink);

private:
    friend class Batch;

    Ticket(std::shared_ptr<detail::Connection> connection,
           std::shared_ptr<detail::ReplyDecoder> decoder)
        : connection_(std::move(connection)), decoder_(std::move(decoder)) {}

    std::shared_ptr<detail::Connection> connection_;
    std::shared_ptr<detail::ReplyDecoder> decoder_;
};

}  // namespace ecsd
