#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>

#include <ecsd/result.hpp>

#include "replication/limits.hpp"
#include "replication/replica/replica.hpp"
#include "replication/stream.hpp"
#include "wire/frame.hpp"
#include "wire/frame_reader.hpp"

namespace ecsd::replication {

/// A replica's end of one connection to its leader: bytes in, bytes out. It has no socket.
class Link {
public:
    /// A turn ends after this long, so that the replica's clients get theirs.
    static constexpr std::chrono::milliseconds turn_length{1};

    /// A replica has one at a time. `wake` asks for a turn soon, and must not take it at once.
    Link(Replica& replica, std::string_view token, std::pmr::memory_resource* buffers,
         std::function<void()> wake);
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link() { close(); }

    /// Only then may input be read. It is false while records are waiting, which is the
    /// back-pressure.
    bool wants_input() const noexcept { return wants_input_ && !has_ended_; }
    std::span<std::byte> input_space() { return frames_.space(); }
    void received(std::size_t count);

    /// Flush the replica after it.
    void take_turn();

    /// What is to be sent. It stays put until all of it has been.
    std::span<const std::byte> output() const { return output_.bytes().subspan(sent_); }
    void sent(std::size_t count);

    /// To be called about once a second.
    void upkeep();
    /// The leader is known to be at long work, so its silence until now does not count.
    void excuse() noexcept { silent_seconds_ = 0; }

    /// For a connection that has failed. The link may also end by itself.
    void end(const Error& why);
    /// The same for one that has not.
    void close() noexcept;
    /// Once it has, close the connection, and make another unless the replica has stopped.
    bool has_ended() const noexcept { return has_ended_; }
    /// When it ended, the leader had accepted where the replica is, and was sending it on from
    /// there.
    bool has_followed() const noexcept { return has_followed_; }

private:
    /// False if it must wait for input, or for the replica.
    Result<bool> take_step();
    Result<void> take_frame(const Frame& frame);
    Result<void> take_welcome(const wire::Welcome& welcome);
    void prepare_output();

    Replica& replica_;
    std::pmr::memory_resource* buffers_;
    FrameReader frames_;
    StreamReader stream_{Limits::record_bytes};
    bool wants_input_ = true;
    bool is_welcomed_ = false;
    bool has_followed_ = false;
    bool has_ended_ = false;
    int silent_seconds_ = 0;

    Frame output_;
    std::size_t sent_ = 0;
    bool has_asked_ = false;
    /// What the leader has been told, unless it is time to tell it again.
    std::optional<Confirm> confirmed_;
};

}  // namespace ecsd::replication
