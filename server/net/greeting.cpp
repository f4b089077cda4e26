#include "net/greeting.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "access/rights_codec.hpp"
#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "cluster/member.hpp"
#include "commands/command_table.hpp"
#include "net/access.hpp"
#include "replication/limits.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::net {
namespace {

/// Each may connect again before its last connection is known to be dead.
constexpr auto connections_for_members = 2 * replication::Limits::followers;

/// A client that speaks a version speaks all before it.
constexpr std::uint32_t oldest_protocol_version = 1;

Result<void> check_name(std::string_view name) {
    if (name.empty() || name.size() > max_client_name_bytes || !is_utf8(name)) {
        return failure(ErrorCode::invalid_argument,
                       "a client's name is from 1 to {} bytes of UTF-8, and {} is not",
                       max_client_name_bytes, in_quotes(name));
    }
    if (name == server_name) {
        return failure(ErrorCode::invalid_argument,
                       "the name \"ecsd\" marks the server's own log lines; choose another");
    }
    return {};
}

Result<access::Token> token_of(const Service& service, const wire::Hello& hello) {
    return service.tokens.are_required() ? service.tokens.find(view(hello.token()))
                                         : access::Token{{}, service.tokenless_rights};
}

Result<void> check_user(const Service& service, const Peer& peer) {
    if (service.tokens.are_required() || service.admits_any_user) {
        return {};
    }
    if (const auto& checked = peer.probe.user_check; !checked) {
        return failure(ErrorCode::access_denied,
                       "{}, and a server with no token admits only its own user and root; connect "
                       "as one of those, or start ecsd with a token (--token-file) or --insecure",
                       checked.error().message);
    }
    return {};
}

Result<void> check_expectations(const Service& service, const wire::Hello& hello) {
    if (const auto* world = hello.world()) {
        if (const Id expected{world->high(), world->low()}; expected != service.world_id) {
            return failure(ErrorCode::wrong_world, "this server holds world {}, not {}",
                           to_string(service.world_id), to_string(expected));
        }
    }
    const auto* position = hello.position();
    // A replay may stand anywhere in its history, which does not change.
    if (position == nullptr || (hello.past() != nullptr && !service.store.clock().is_live())) {
        return {};
    }
    return check_position(service, {position->epoch(), Sequence{position->sequence()}});
}

flatbuffers::Offset<wire::Moment> encode_past_moment(flatbuffers::FlatBufferBuilder& builder,
                                                     const Service& service) {
    if (!service.past_moment) {
        return {};
    }
    wire::MomentBuilder moment(builder);
    moment.add_sequence(number(service.store.sequence()));
    moment.add_time_us(service.past_moment->time.time_since_epoch().count());
    moment.add_samples_gone(service.past_moment->samples_gone);
    return moment.Finish();
}

}  // namespace

Result<access::Token> authenticate(const Service& service, const wire::Hello& hello,
                                   const Peer& peer) {
    if (hello.version() < oldest_protocol_version) {
        return failure(ErrorCode::unsupported_version,
                       "the client speaks protocol version {}, and this server speaks {}",
                       hello.version(), protocol_version);
    }
    auto token = token_of(service, hello);
    ECSD_TRY(token);
    ECSD_TRY(check_user(service, peer));
    return token;
}

Result<Frame> greet(const Service& service, const wire::Hello& hello, Peer& peer) {
    const auto token = authenticate(service, hello, peer);
    ECSD_TRY(token);
    ECSD_TRY(check_name(view(hello.name())));
    peer.name = view(hello.name());
    // Clients must not crowd out the members that their writes wait for.
    const bool may_be_member =
        is_status_only(service, hello) && commands::to_back_up.are_met_by(*token->rights);
    const auto reserved = may_be_member ? connections_for_members : 0;
    if (service.admitted_sessions >= service.limits.connections + reserved) {
        return failure(ErrorCode::limit_exceeded,
                       "the server already has {} connections (--max-connections)",
                       service.limits.connections);
    }
    if (const auto& limit = service.store.memory();
        !may_be_member && limit.room(memory::Use::work) == 0) {
        return limit.refusal(memory::Use::work);
    }
    if (!is_status_only(service, hello)) {
        ECSD_TRY(check_expectations(service, hello));
    }
    if (const auto* id = hello.id()) {
        peer.id = {id->high(), id->low()};
    }
    if (const auto* position = hello.position(); position != nullptr && peer.id != Id{}) {
        peer.resumed_at = Sequence{position->sequence()};
    }

    FrameBuilder frame(&service.buffers);
    auto& builder = frame.builder();
    const auto& requests = service.store.limits();
    const auto limits =
        wire::CreateLimits(builder, service.limits.frame_bytes, requests.request_bytes,
                           requests.reply_bytes, requests.commands, requests.entities);
    std::vector<flatbuffers::Offset<flatbuffers::String>> features;
    for (const std::string_view feature : service.store.features()) {
        features.push_back(builder.CreateString(feature.data(), feature.size()));
    }
    const wire::Id world{service.world_id.high, service.world_id.low};
    const auto sequence =
        service.member != nullptr ? service.member->committed_sequence() : service.store.sequence();
    const wire::Position position{service.epoch, number(sequence)};
    const auto& commit_log = service.store.commit_log();
    const std::string leader = commit_log.is_replica() ? commit_log.refusal()->leader : "";
    const bool read_only = !token->rights->can_change() || hello.past() != nullptr ||
                           !service.store.clock().is_live() || !leader.empty();
    const auto version = std::min(hello.version(), protocol_version);
    const auto granted = access::encode_rights(builder, *token->rights, max_greeting_bytes / 4);
    auto welcome = frame.finish(wire::CreateWelcomeDirect(
        builder, version, ECSD_VERSION, &world, &position, &features, limits, peer.connection,
        read_only, encode_past_moment(builder, service), granted,
        leader.empty() ? nullptr : leader.c_str(), service.log_id));
    peer.rights = token->rights;
    peer.token_digest = token->digest;
    return welcome;
}

std::string http_refusal(std::string_view status, std::string_view text, std::string_view headers) {
    return fmt::format(
        "HTTP/1.1 {}\r\n{}Content-Type: text/plain; charset=utf-8\r\nContent-Length: {}\r\n"
        "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n{}\n",
        status, headers, text.size() + 1, text);
}

std::optional<Frame> answer_http(std::span<const std::byte> start,
                                 std::pmr::memory_resource* memory) {
    static constexpr std::array<std::string_view, 10> methods{
        "GET ", "HEAD", "POST", "PUT ", "DELE", "OPTI", "PATC", "CONN", "TRAC", "PRI "};
    const auto text = as_text(start);
    if (std::ranges::none_of(methods, [&](auto method) { return text.starts_with(method); })) {
        return std::nullopt;
    }
    const auto response = http_refusal(
        "400 Bad Request",
        "This is ecsd, which does not speak HTTP. Connect with ecsctl or a client library. A "
        "WebSocket needs a port that ecsd opens with --listen ws:HOST:PORT or wss:HOST:PORT.");
    Frame frame(response.size(), memory);
    std::ranges::copy(std::as_bytes(std::span{response}), frame.bytes().begin());
    return frame;
}

}  // namespace ecsd::net
