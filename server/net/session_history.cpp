// The parts of Session that wait for the world's history.

#include <optional>
#include <utility>

#include "net/session.hpp"

namespace ecsd::net {

std::optional<commands::Outcome> Session::run_on_store(const commands::Request& request) {
    const auto question = service_.restorer.question(request);
    if (!question) {
        return service_.store.execute(request, *this);
    }
    if (const auto& family = restore_.answer(); family && *family) {
        auto outcome = service_.restorer.execute(request, **family, *this);
        if (!outcome.refusal || outcome.refusal->code != ErrorCode::not_applied ||
            !restore_.may_read_again()) {
            return outcome;
        }
    }
    if (!restore_.answer() || *restore_.answer()) {
        restore_.read(service_.readers, *question, wake_);
    }
    if (restore_.is_reading()) {
        return std::nullopt;
    }
    commands::Outcome refused{.refusal = restore_.answer()->error()};
    refused.refusal->command = 0;
    refused.reply.push_back(commands::refusal_frame(
        request.last().number(), service_.store.sequence(), *refused.refusal, &service_.buffers));
    return refused;
}

void Session::ask_history(const commands::Request& request, const wire::Command& command) {
    auto& admin = service_.store.admin();
    const auto number = request.last().number();
    if (const auto checked = service_.store.check(request); !checked) {
        refuse(number, checked.error());
        return;
    }
    awaits_answer_ = true;
    // The session may have gone by then.
    admin.run(command, request.origin(), *request.rights,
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
    if (farewell_) {
        end(*farewell_);
    }
    wake();
}

void Session::await_history() {
    if (!awaits_history_ &&
        (outbox_.has_held() || position_wait_.is_waiting() || (is_ready() && !has_work()))) {
        service_.awaiting_history.push_back(peer_.connection);
        awaits_history_ = true;
    }
}

void Session::history_progressed() {
    awaits_history_ = false;
    position_wait_.make_due();
    wake();
}

}  // namespace ecsd::net
