#include "cpp/connection/greeting.hpp"

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {

Result<Frame> encode_hello(const Options& options, Id id, std::pmr::memory_resource* memory) {
    if (options.name.size() > max_client_name_bytes) {
        return failure(ErrorCode::invalid_argument,
                       "the client's name {} has {} bytes; the limit is {}",
                       in_quotes(options.name), options.name.size(), max_client_name_bytes);
    }
    const Id world = options.world.value_or(Id{});
    const WorldPosition position = options.position.value_or(WorldPosition{});
    const wire::Id wire_id{id.high, id.low};
    const wire::Id wire_world{world.high, world.low};
    const wire::Position wire_position{position.epoch, number(position.sequence)};

    FrameBuilder frame(memory);
    const auto name = frame.builder().CreateString(options.name);
    const auto token = options.token.empty() ? 0 : frame.builder().CreateString(options.token);
    return frame.finish(wire::CreateHello(frame.builder(), protocol_version, name, &wire_id, token,
                                          options.world ? &wire_world : nullptr,
                                          options.position ? &wire_position : nullptr));
}

Result<Welcome> decode_welcome(const wire::Welcome& welcome) {
    if (welcome.version() != protocol_version) {
        return failure(ErrorCode::unsupported_version,
                       "the server speaks protocol version {}, and this client version {}",
                       welcome.version(), protocol_version);
    }
    const auto* limits = welcome.limits();
    const auto* world = welcome.world();
    const auto* position = welcome.position();
    if (limits == nullptr || world == nullptr || position == nullptr) {
        return failure(ErrorCode::malformed, "its welcome lacks the world, position or limits");
    }
    Welcome result{.position = {position->epoch(), Sequence{position->sequence()}}};
    result.server.version = view(welcome.server_version());
    result.server.world = {world->high(), world->low()};
    result.server.limits = {limits->frame_bytes(), limits->request_bytes(), limits->reply_bytes(),
                            limits->commands(), limits->entities()};
    result.server.connection = welcome.connection();
    result.server.read_only = welcome.read_only();
    for (const auto* feature : elements(welcome.features())) {
        result.server.features.emplace_back(view(feature));
    }
    return result;
}

}  // namespace ecsd::detail
