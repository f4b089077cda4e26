#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <protocol_generated.h>

#include <ecsd/event.hpp>
#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"
#include "history/sink.hpp"
#include "wire/frame.hpp"

namespace ecsd::events {

/// A message is sent once it has this much.
inline constexpr std::size_t events_frame_bytes = 64 * kibibyte;
/// The values and handles of one event, which must fit a frame.
inline constexpr std::size_t max_event_bytes = gibibyte;

/// Packs events into `Events` messages.
class Encoder final : public Sink {
public:
    /// It returns false once the client has gone.
    using Send = std::function<bool(const Frame&)>;

    explicit Encoder(Send send) : send_(std::move(send)) {}

    void take(Event event) override;
    void reach(WorldPosition position) override { position_ = position; }
    void flush() override;
    bool is_open() const override { return is_open_; }

    /// Sends the last message.
    void finish(const Result<void>& outcome);

private:
    template <class T>
    using Offset = flatbuffers::Offset<T>;
    using Detail = std::pair<wire::Detail, Offset<void>>;

    void send(bool is_done, Offset<wire::Error> error);
    Offset<flatbuffers::String> text(std::string_view text);
    Offset<wire::Heading> encode(const Heading& heading);
    Offset<wire::Column> encode(const Values& values);
    Offset<wire::Column> encode(Value value);
    static Detail encode(std::monostate /*nothing*/) { return {}; }
    Detail encode(const Remark& remark);
    Detail encode(const Mark& mark);
    Detail encode(const Definition& definition);
    Detail encode(const Command& command);
    Detail encode(const Change& change);

    Send send_;
    bool is_open_ = true;
    FrameBuilder frame_{std::pmr::new_delete_resource()};
    flatbuffers::FlatBufferBuilder& builder_ = frame_.builder();
    /// Of the message that is being built.
    std::vector<Offset<wire::Component>> descriptions_;
    std::vector<Offset<wire::Event>> events_;
    std::optional<WorldPosition> position_;

    /// The descriptions that have been sent, with their numbers.
    std::map<std::shared_ptr<const Component>, std::uint32_t> numbers_;
    std::shared_ptr<const Heading> heading_;
};

}  // namespace ecsd::events
