#pragma once

#include <utility>
#include <vector>

#include "base/protocol_limits.hpp"
#include "simulation/socket.hpp"
#include "wire/frame_reader.hpp"

namespace ecsd::test::simulation {

/// The frames of one message.
using Message = std::vector<Frame>;

/// Puts the server's bytes together into messages.
class Inbox {
public:
    void read(Pipe& pipe, Random& random) { reader_.received(pipe.read(reader_.space(), random)); }

    /// Empty until the next is whole.
    Message next() {
        while (auto frame = reader_.next(gibibyte).value()) {
            const auto& message = *frame->verify().value();
            const auto* reply = message.body_as_Reply();
            const auto* update = message.body_as_WatchUpdate();
            frames_.push_back(std::move(*frame));
            if (reply != nullptr ? !reply->more() : update == nullptr || !update->more()) {
                return std::exchange(frames_, {});
            }
        }
        return {};
    }

    bool is_within_message() const { return !frames_.empty() || !reader_.pending().empty(); }

private:
    FrameReader reader_{std::pmr::new_delete_resource()};
    Message frames_;
};

}  // namespace ecsd::test::simulation
