#include "server/rights/caller.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/watch_model/leaks.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::test::guarded {
namespace {

std::string text_of(const wire::LogLines& page) {
    std::string text = "log:";
    for (const auto* line : elements(page.lines())) {
        text += fmt::format(" [{}: {}]", view(line->source()), view(line->text()));
    }
    return text;
}

std::string text_of(const wire::Statistics& statistics) {
    auto text = fmt::format("statistics: {} entities, {} tables, {} listed;", statistics.entities(),
                            statistics.table_count(), elements(statistics.tables()).size());
    for (const auto* component : elements(statistics.components())) {
        text += fmt::format(" {} on {};", view(component->name()), component->entities());
    }
    for (const auto* index : elements(statistics.indexes())) {
        text += fmt::format(" index {} of {};", view(index->name()), index->entries());
    }
    for (const auto* share : elements(statistics.history()->components())) {
        text += fmt::format(" share of {};", view(share->name()));
    }
    for (const auto* mark : elements(statistics.history()->marks())) {
        text += fmt::format(" mark {};", view(mark->label()));
    }
    return text += view(statistics.history()->advice());
}

std::string text_of(const Frame& frame) {
    const auto& message = frame.message();
    if (const auto* page = message.body_as_LogLines()) {
        return text_of(*page);
    }
    const auto* reply = message.body_as_Reply();
    const auto* update = message.body_as_WatchUpdate();
    for (const auto* part : elements(reply != nullptr ? reply->results() : nullptr)) {
        if (const auto* page = part->output_as_LogLines()) {
            return text_of(*page);
        }
        if (const auto* statistics = part->output_as_Statistics()) {
            return text_of(*statistics);
        }
    }
    // As text, so that a test can search it for a word.
    std::string text;
    for (const std::byte byte : frame.bytes()) {
        const auto letter = static_cast<unsigned char>(byte);
        text += letter >= ' ' && letter <= '~' && letter != '%'
                    ? std::string(1, static_cast<char>(letter))
                : letter == 0 ? "%."
                              : '%' + std::to_string(letter) + ';';
    }
    return (reply != nullptr ? "reply: " : update != nullptr ? "update: " : "other: ") + text;
}

}  // namespace

GuardedServer::GuardedServer()
    : service_{.store = journaled_.store,
               .log = log_,
               .world_memory = buffers_,
               .buffers = buffers_,
               .epoch = 1,
               .now = [] { return net::Instant{}; }} {}

void GuardedServer::settle() {
    service_.watches.begin_round({});
    while (net::go_on_with_round(service_, {})) {
    }
    journaled_.settle();
}

Caller::Caller(GuardedServer& server, access::Rights rights, Id id,
               std::optional<std::uint64_t> seen)
    : server_(server),
      rights_(std::move(rights)),
      session_(server.service(), "here:1", "here", [] {}) {
    const auto secret = secret_of(rights_.token);
    if (auto& tokens = server.service().tokens; !tokens.find(secret)) {
        tokens.add(secret, rights_).value();
    }
    const auto position = seen ? std::optional{WorldPosition{1, Sequence{*seen}}} : std::nullopt;
    send(watching::encode_hello(id, position, secret.c_str()));
    REQUIRE(is_connected());
    transcript_.clear();
}

void Caller::send(const Frame& frame) {
    for (auto rest = frame.bytes(); !rest.empty();) {
        const auto space = session_.input_space();
        const auto count = std::min(space.size(), rest.size());
        std::ranges::copy(rest.first(count), space.begin());
        rest = rest.subspan(count);
        session_.received(count);
        receive();
    }
}

void Caller::receive() {
    do {
        session_.take_turn();
        server_.settle();
        while (session_.outbox().has_ready()) {
            Frame frame;
            session_.outbox().peek(1, [&](std::span<const std::byte> bytes) {
                frame = Frame(bytes.size(), std::pmr::new_delete_resource());
                std::ranges::copy(bytes, frame.bytes().begin());
            });
            session_.sent(frame.size());
            const auto& message = *frame.verify().value();
            transcript_.push_back(text_of(frame));
            CHECK(leak_in(message, rights_, server_.store().world().catalog()).empty());
            if (message.body_as_WatchUpdate() != nullptr) {
                updates_.push_back(watching::decode_update({&frame, 1}));
            } else if (message.body_as_Reply() != nullptr) {
                reply_.push_back(std::move(frame));
            }
        }
    } while (session_.has_work());
}

std::vector<Frame> Caller::exchange(std::span<const Frame> request) {
    for (const Frame& frame : request) {
        send(frame);
    }
    REQUIRE_FALSE(reply_.empty());
    return std::exchange(reply_, {});
}

std::optional<Error> Caller::refusal(const watching::Request& request) {
    const auto frame = watching::encode_request(request, ++last_number_);
    const auto reply = exchange({&frame, 1});
    const auto* error = reply.back().message().body_as_Reply()->error();
    if (error == nullptr) {
        return std::nullopt;
    }
    return Error{static_cast<ErrorCode>(error->code()), std::string(view(error->message()))};
}

model::Answer Caller::run(const watching::Request& request) {
    const auto frame = watching::encode_request(request, ++last_number_);
    auto reply = model::decode(exchange({&frame, 1}));
    if (reply.error) {
        FAIL(reply.error->message);
    }
    return std::move(reply.answers.at(0));
}

std::vector<watching::Update> Caller::updates() {
    receive();
    return std::exchange(updates_, {});
}

std::vector<std::string> Caller::transcript() {
    receive();
    return std::exchange(transcript_, {});
}

std::string difference(const std::vector<std::string>& left,
                       const std::vector<std::string>& right) {
    const auto [one, other] = std::ranges::mismatch(left, right);
    if (one == left.end() && other == right.end()) {
        return {};
    }
    return fmt::format("line {}:\n{}\n{}", one - left.begin(), one != left.end() ? *one : "nothing",
                       other != right.end() ? *other : "nothing");
}

std::string verdict(const std::optional<Error>& refusal) {
    return refusal ? std::string(to_string(refusal->code)) : "accepted";
}

}  // namespace ecsd::test::guarded
