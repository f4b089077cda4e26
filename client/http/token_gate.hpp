#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <ecsd/result.hpp>

#include "access/tokens/guess_limiter.hpp"
#include "access/tokens/secret.hpp"
#include "http/guard.hpp"

namespace ecsd::http {

/// What a server's checks of tokens share. Only `ask` runs on another thread.
class TokenGate {
public:
    using Task = std::function<void()>;

    struct Parts {
        /// Asks the daemon. It may wait, and fails with `access_denied` for a wrong token.
        std::function<Result<void>(const std::string&)> ask;
        std::function<void(Task)> on_other_thread;
        std::function<void(Task)> on_own_thread;
        std::function<access::Guess::Instant()> now;
    };

    explicit TokenGate(Parts parts) : parts_(std::move(parts)) {}

    /// The daemon is not asked about a token that is remembered. Whoever then uses it finds out if
    /// it has since been removed, and has it forgotten.
    void remember(std::string_view token);
    void forget(std::string_view token) { known_.erase(access::digest_of(token)); }

    /// To be called a few times in each `access::guess_interval`, while there are checks.
    void advance();

private:
    friend class TokenCheck;

    bool knows(std::string_view token) const { return known_.contains(access::digest_of(token)); }

    Parts parts_;
    access::GuessLimiter guesses_;
    std::set<access::Digest> known_;
};

/// The check of one request's token, which may have to wait for its turn and then for the daemon.
class TokenCheck {
public:
    /// `wake` asks for `go_on` to be called soon, and must not call it at once.
    TokenCheck(TokenGate& gate, std::string token, const std::string& party,
               std::function<void()> wake);

    /// False if it must wait for `wake`. Once it is true, do not call it again.
    bool go_on();
    const std::optional<Refusal>& refusal() const { return refusal_; }

private:
    struct Question {
        std::function<void()> wake;
        bool is_asked = false;
        std::optional<Result<void>> answer{};
    };

    void ask();

    TokenGate& gate_;
    std::string token_;
    std::shared_ptr<Question> question_;
    std::optional<access::Guess> guess_;
    std::optional<Refusal> refusal_;
};

}  // namespace ecsd::http
