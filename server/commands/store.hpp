#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>

#include <ecsd/position.hpp>

#include "context.hpp"
#include "limits.hpp"
#include "removals.hpp"
#include "reply_writer.hpp"
#include "world.hpp"

namespace ecsd::commands {

/// Runs the commands that are about the server and not the world. They may still be refused with
/// the rest of the request, so any effect must wait for the outcome.
class Host {
public:
    virtual ~Host() = default;

    /// The command's action has a value, but may be of an unknown type.
    virtual Result<void> run(Context& context, const wire::Command& command) = 0;
};

struct Request {
    /// Verified, at least one, and each a `wire::Request`.
    std::span<const Frame> frames;
    std::string_view client_name;
    /// What the server has free for a reply, which may be less than its limit.
    std::uint64_t reply_room = UINT64_MAX;
};

struct Outcome {
    /// The reply, whether or not it is a refusal.
    Frames reply;
    std::optional<Error> refusal;
    BadHandles bad_handles;
};

/// A world, and the requests that change it.
class Store {
public:
    /// The world's memory is pooled apart from that of replies. Both must outlive the store.
    Store(const Limits& limits, std::pmr::memory_resource* world_memory,
          std::pmr::memory_resource* reply_memory);

    /// All of a request takes effect, or none of it.
    Outcome execute(const Request& request, Host& host);

    const Limits& limits() const noexcept { return limits_; }
    const world::World& world() const noexcept { return world_; }
    Sequence sequence() const noexcept { return sequence_; }

private:
    Result<void> attempt(const Request& request, Host& host, Outcome& outcome,
                         std::optional<std::uint32_t>& command);

    Limits limits_;
    world::Limits world_limits_;
    std::pmr::memory_resource* reply_memory_;
    world::World world_;
    Removals removals_;
    Sequence sequence_{};
};

}  // namespace ecsd::commands
