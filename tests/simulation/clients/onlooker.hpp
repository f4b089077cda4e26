#pragma once

#include <cstdint>
#include <memory>

#include "simulation/inbox.hpp"
#include "simulation/server.hpp"
#include "simulation/timeline.hpp"
#include "simulation/trace.hpp"
#include "support/watch_model/strict_mirror.hpp"

namespace ecsd::test::simulation {

/// A client whose token may read only some components. It watches all that it can, and checks
/// that it is shown just those.
class Onlooker {
public:
    Onlooker(Trace& trace, Timeline& timeline) : trace_(trace), timeline_(timeline) {}

    /// Connects, or reads.
    void act(Server& server);
    void lose_server() { socket_.reset(); }

private:
    void take(const Message& frames, const Server& server);

    Trace& trace_;
    Timeline& timeline_;
    std::shared_ptr<Socket> socket_;
    std::unique_ptr<Inbox> inbox_;
    watching::StrictMirror mirror_;
};

}  // namespace ecsd::test::simulation
