#pragma once

#include <chrono>
#include <cstddef>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "cluster/etcd/etcd.hpp"
#include "cluster/etcd/etcd_settings.hpp"
#include "cluster/etcd/gateway_messages.hpp"
#include "cluster/etcd/http_client.hpp"
#include "cluster/etcd/libcurl.hpp"

namespace ecsd::cluster {

/// A real etcd, through its JSON gateway. It logs in whenever etcd asks for that.
///
/// A call goes to the URL that answered last. If that fails, or is silent for `patience`, the call
/// also goes to the next, and the first answer counts.
class Gateway : public Etcd {
public:
    static constexpr std::chrono::milliseconds patience{150};
    /// Checking a password is costly for etcd. So after a refusal, there is no login for this long.
    static constexpr std::chrono::seconds login_pause{1};
    /// A login outlives its call, so that the next call finds a token.
    static constexpr std::chrono::seconds login_timeout{5};

    Gateway(const Libcurl& curl, EtcdSettings settings);

    void transact(const Transaction& transaction, Time deadline, Done<Entries> done) override;
    void grant(std::chrono::seconds lifetime, Time deadline, Done<Lease> done) override;
    void renew(Lease lease, Time deadline, Done<void> done) override;
    void revoke(Lease lease, Time deadline, Done<void> done) override;

    /// Waits for the network, for `wake` or for that time, and then calls each `done` that is due.
    void run_once(Time until);
    /// Any thread may call this.
    void wake() { http_.wake(); }

private:
    struct Call;
    /// One call at one URL.
    struct Attempt {
        std::shared_ptr<Call> call;
        std::size_t url = 0;
    };
    struct Refusal {
        Error error;
        Time until;
    };

    template <class Answer>
    void start(gateway::Message message, Result<Answer> (*read)(std::string_view), Time deadline,
               Done<Answer> done);
    void try_next_url(const std::shared_ptr<Call>& call);
    void send(const Attempt& attempt, bool has_logged_in);
    void log_in(const Attempt& attempt);
    void fail(const Attempt& attempt, const Error& error);

    EtcdSettings settings_;
    std::size_t preferred_url_ = 0;
    std::string token_;
    /// The latest that a login did not cure.
    std::optional<Refusal> refusal_;
    std::list<std::shared_ptr<Call>> calls_;
    HttpClient http_;
};

}  // namespace ecsd::cluster
