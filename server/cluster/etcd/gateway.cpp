#include "cluster/etcd/gateway.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "base/failure.hpp"

namespace ecsd::cluster {

struct Gateway::Call {
    gateway::Message message;
    Time deadline;
    /// Gives the answer in a reply to the caller, or returns why it holds none.
    std::function<Result<void>(std::string_view)> accept;
    std::function<void(const Error&)> refuse;

    std::size_t first_url = 0;
    std::size_t urls_tried = 0;
    /// When to try the next URL, or to give up.
    Time next_step;
    /// One for each URL, which is empty until that has failed.
    std::vector<std::string> failures;
    bool has_ended = false;

    void end_with(const Error& error) {
        has_ended = true;
        refuse(error);
    }

    void give_up(const std::vector<std::string>& urls) {
        for (std::size_t url = 0; url < urls.size(); ++url) {
            failures[url] =
                fmt::format("{}: {}", urls[url], failures[url].empty() ? no_answer : failures[url]);
        }
        end_with(failure(ErrorCode::no_connection, "{}", fmt::join(failures, "; ")));
    }
};

Gateway::Gateway(const Libcurl& curl, EtcdSettings settings)
    : settings_(std::move(settings)), http_(curl, settings_.tls) {}

template <class Answer>
void Gateway::start(gateway::Message message, Result<Answer> (*read)(std::string_view),
                    Time deadline, Done<Answer> done) {
    const auto call = calls_.emplace_back(std::make_shared<Call>());
    call->message = std::move(message);
    call->deadline = deadline;
    call->accept = [read, done](std::string_view reply) -> Result<void> {
        const auto answer = read(reply);
        ECSD_TRY(answer);
        done(answer);
        return {};
    };
    call->refuse = std::move(done);
    call->first_url = preferred_url_;
    call->failures.resize(settings_.urls.size());
    try_next_url(call);
}

void Gateway::transact(const Transaction& transaction, Time deadline, Done<Entries> done) {
    start(gateway::transaction(transaction), gateway::read_transaction, deadline, std::move(done));
}

void Gateway::grant(std::chrono::seconds lifetime, Time deadline, Done<Lease> done) {
    start(gateway::grant(lifetime), gateway::read_grant, deadline, std::move(done));
}

void Gateway::renew(Lease lease, Time deadline, Done<void> done) {
    start(gateway::renewal(lease), gateway::read_renewal, deadline, std::move(done));
}

void Gateway::revoke(Lease lease, Time deadline, Done<void> done) {
    start(gateway::revocation(lease), gateway::read_revocation, deadline, std::move(done));
}

void Gateway::try_next_url(const std::shared_ptr<Call>& call) {
    const auto count = settings_.urls.size();
    const auto url = (call->first_url + call->urls_tried++) % count;
    call->next_step = call->urls_tried == count
                          ? call->deadline
                          : std::min(call->deadline, HttpClient::Clock::now() + patience);
    send({call, url}, false);
}

void Gateway::send(const Attempt& attempt, bool has_logged_in) {
    const auto answered = [this, attempt, has_logged_in](const Result<std::string>& reply) {
        if (attempt.call->has_ended) {
            return;
        }
        const auto accepted = reply ? attempt.call->accept(*reply) : reply.error();
        if (accepted) {
            attempt.call->has_ended = true;
            preferred_url_ = attempt.url;
        } else if (accepted.error().code == ErrorCode::access_denied && !has_logged_in &&
                   !settings_.user.empty()) {
            // The first call has no token, and a token expires at each URL on its own.
            log_in(attempt);
        } else {
            fail(attempt, accepted.error());
        }
    };
    const auto& [path, body] = attempt.call->message;
    http_.post(
        {settings_.urls[attempt.url] + std::string(path), body, token_, attempt.call->deadline},
        answered);
}

void Gateway::log_in(const Attempt& attempt) {
    const auto now = HttpClient::Clock::now();
    if (refusal_ && now < refusal_->until) {
        attempt.call->end_with(refusal_->error);
        return;
    }
    const auto answered = [this, attempt](const Result<std::string>& reply) {
        const auto token = reply ? gateway::read_login(*reply) : reply.error();
        if (!token) {
            fail(attempt, token.error());
            return;
        }
        token_ = *token;
        if (!attempt.call->has_ended) {
            send(attempt, true);
        }
    };
    const auto [path, body] = gateway::login(settings_.user, settings_.password);
    http_.post({settings_.urls[attempt.url] + std::string(path), body, "", now + login_timeout},
               answered);
}

void Gateway::fail(const Attempt& attempt, const Error& error) {
    const auto now = HttpClient::Clock::now();
    if (error.code == ErrorCode::access_denied) {
        refusal_ = {error, now + login_pause};
    }
    Call& call = *attempt.call;
    if (call.has_ended) {
        return;
    }
    if (error.code == ErrorCode::access_denied && settings_.user.empty()) {
        call.end_with(failure(error.code, "{}; it may need --etcd-user", error.message));
        return;
    }
    if (error.code != ErrorCode::no_connection) {
        call.end_with(error);
        return;
    }
    call.failures[attempt.url] = error.message;
    if (std::ranges::none_of(call.failures, [](const auto& reason) { return reason.empty(); })) {
        call.give_up(settings_.urls);
    } else if (call.urls_tried < settings_.urls.size()) {
        call.next_step = now;
    }
}

void Gateway::run_once(Time until) {
    for (const auto& call : calls_) {
        until = std::min(until, call->next_step);
    }
    http_.run_once(until);
    const auto now = HttpClient::Clock::now();
    for (const auto& call : calls_) {
        if (call->has_ended || now < call->next_step) {
            continue;
        }
        if (now < call->deadline) {
            try_next_url(call);
        } else {
            // Or a long list that starts with silent URLs would never be tried to its end.
            preferred_url_ = (call->first_url + call->urls_tried) % settings_.urls.size();
            call->give_up(settings_.urls);
        }
    }
    calls_.remove_if([](const auto& call) { return call->has_ended; });
}

}  // namespace ecsd::cluster
