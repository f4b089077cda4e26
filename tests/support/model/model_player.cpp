#include "support/model/model_player.hpp"

#include <utility>

#include <fmt/format.h>

namespace ecsd::model {

std::vector<Frame> Player::next() {
    const auto size = world_.entities.size();
    growing_ = growing_ ? size < peak_entities_ : size == 0;
    return play(random_request(random_, world_, growing_ ? peak_entities_ : 0));
}

std::vector<Frame> Player::audit() {
    return play(
        {Describe{}, Query{.selection = Selection{.others = true, .names = true, .ttls = true}}});
}

std::vector<Frame> Player::play(Request request) {
    request_ = std::move(request);
    ++number_;
    return encode(request_, number_, number_ % 4 == 0 ? 2 : SIZE_MAX);
}

std::string Player::check(std::span<const Frame> reply) {
    reply_ = decode(reply);
    const auto problem = reply_.number == number_
                             ? check_reply(world_, request_, reply_)
                             : fmt::format("the reply has number {}", reply_.number);
    return problem.empty() ? problem : fmt::format("request {}: {}", number_, problem);
}

}  // namespace ecsd::model
