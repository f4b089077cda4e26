#pragma once

#include "simulation/inbox.hpp"
#include "simulation/timeline.hpp"

namespace ecsd::test::simulation {

/// A request, and its reply.
struct Exchange {
    Key key;
    const Errand& errand;
    bool is_retry;
    Occasion occasion;
    const Message& frames;
    model::Reply reply = model::decode(frames);

    /// Of a reply that is no refusal.
    const wire::ResultPart& first_result() const {
        return *frames.front().message().body_as_Reply()->results()->Get(0);
    }
};

/// Fails the test unless the reply is right, and notes what it has promised.
void check_exchange(Timeline& timeline, const Exchange& exchange);

}  // namespace ecsd::test::simulation
