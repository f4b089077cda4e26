#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "access/rights.hpp"
#include "journal/journal.hpp"
#include "net/session.hpp"
#include "support/fake_disk/fake_clock.hpp"
#include "support/fake_disk/fake_disk.hpp"
#include "support/fake_disk/manual_scheduler.hpp"
#include "support/model/model_reply.hpp"
#include "support/model/model_request.hpp"

namespace ecsd::fuzz {

/// A server with one connection, and with a fake disk and clock. Its limits are so low that no
/// request takes long.
class Rig {
public:
    /// Recovers the files' world, or makes a new one.
    explicit Rig(const test::Files& files);

    /// All else but `files` needs it to be so.
    bool is_open() const { return service_.has_value(); }

    /// From now on a client needs one of `token_rights()`.
    void require_tokens();

    /// What the connection may do. Null unless it has been admitted.
    access::SharedRights rights() const { return session_ ? session_->peer().rights : nullptr; }

    /// Ends the connection, if there is one, and begins another.
    void connect();
    /// Gives the session bytes, lets all work finish, and returns what it has sent.
    std::string exchange(std::string_view bytes);
    /// Greets first, if need be.
    model::Reply run(const model::Request& request);

    /// Lets a millisecond pass, and entities expire.
    void tick();

    /// Stops cleanly, and aborts unless the files then recover to the same world.
    void stop_and_check();

    const net::Service& service() const { return *service_; }
    const commands::Store& store() const { return store_; }
    std::string hash() const;
    test::Files files() const { return disk_.files(); }

private:
    void settle(std::string& sent);

    test::FakeDisk disk_;
    test::FakeClock clock_;
    test::ManualScheduler scheduler_;
    test::Random random_;
    log::Log log_{{.lines = 16, .standard_error = false}};
    BlockPool world_memory_{0};
    BlockPool buffers_{0};
    commands::Store store_;
    std::unique_ptr<journal::Journal> journal_;
    std::optional<net::Service> service_;
    std::optional<net::Session> session_;
};

/// Of the client that makes all the samples.
inline constexpr Id client_id{7, 7};

/// The main token's, and those of two that may read and write less.
const std::vector<access::Rights>& token_rights();

/// That client's Hello. `more` is JSON for further fields.
std::string hello(std::string_view more = {}, const std::string& token = "main");

}  // namespace ecsd::fuzz
