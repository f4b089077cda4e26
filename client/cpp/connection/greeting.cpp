#include "cpp/connection/greeting.hpp"

#include <memory>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "cpp/replies/output_decoder.hpp"
#include "wire/wire_lists.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {

Result<Frame> encode_hello(const Options& options, Id id, std::pmr::memory_resource* memory,
                           const SearchEncoder& search) {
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
    auto& builder = frame.builder();
    flatbuffers::Offset<wire::Past> past;
    if (search) {
        past = wire::CreatePast(builder, {}, search(builder));
    } else if (!options.at.empty()) {
        past = wire::CreatePast(builder, builder.CreateString(options.at));
    }
    const auto name = builder.CreateString(options.name);
    const auto token = options.token.empty() ? 0 : builder.CreateString(options.token);
    auto hello = frame.finish(wire::CreateHello(
        builder, protocol_version, name, &wire_id, token, options.world ? &wire_world : nullptr,
        options.position ? &wire_position : nullptr, {}, past, options.status_only));
    if (hello.size() > max_greeting_bytes) {
        return failure(ErrorCode::invalid_argument,
                       "the {} is too long: with the token it takes {} bytes, and the limit is {}",
                       search ? "search" : "moment", hello.size(), max_greeting_bytes);
    }
    return hello;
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
    result.server.leader = view(welcome.leader());
    result.server.log_id = welcome.log_id() != 0 ? welcome.log_id() : position->epoch();
    result.server.features = decode_list(welcome.features());
    if (const auto* rights = welcome.rights()) {
        result.server.rights = {.token = std::string(view(rights->token())),
                                .may = decode_list(rights->may())};
        if (!rights->read_all() && !rights->read_unlisted()) {
            result.server.rights.read = decode_list(rights->read());
        }
        if (!rights->write_all() && !rights->write_unlisted()) {
            result.server.rights.write = decode_list(rights->write());
        }
    }
    if (const auto* at = welcome.at()) {
        std::shared_ptr<const Moment> moment;
        ECSD_TRY(OutputDecoder(max_greeting_bytes).decode(*at, moment));
        result.server.at = *moment;
    }
    return result;
}

}  // namespace ecsd::detail
