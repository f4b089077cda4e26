// The parts of Session that wait for the world's history.

#include <utility>

#include "net/session.hpp"

namespace ecsd::net {

void Session::ask_history(const commands::Request& request, const wire::Command& command) {
    auto& admin = service_.store.admin();
    const auto number = request.last().number();
    if (const auto checked = service_.store.check(request); !checked) {
        refuse(number, checked.error());
        return;
    }
    awaits_answer_ = true;
    // The session may have gone by then.
    admin.run(command, request.origin(),
              [&service = service_, connection = peer_.connection, number](const auto& output) {
                  if (const auto found = service.sessions.find(connection);
                      found != service.sessions.end()) {
                      found->second->answer(number, output);
                  }
              });
}

void Session::answer(std::uint64_t number, const Result<commands::HistoryAdmin::Output>& output) {
    awaits_answer_ = false;
    if (is_ending()) {
        return;
    }
    if (output) {
        commands::ReplyWriter reply(number, &service_.buffers, world::Budget::unlimited());
        (*output)(reply);
        for (Frame& frame : reply.finish(service_.store.sequence())) {
            outbox_.push(std::move(frame));
        }
        account({});
    } else {
        refuse(number, {output.error().code, output.error().message, 0});
    }
    wake();
}

void Session::await_history() {
    if (!awaits_history_ && (outbox_.has_held() || (is_ready() && !has_work()))) {
        service_.awaiting_history.push_back(peer_.connection);
        awaits_history_ = true;
    }
}

void Session::history_progressed() {
    awaits_history_ = false;
    wake();
}

}  // namespace ecsd::net
