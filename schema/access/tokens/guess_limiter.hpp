#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <string_view>

namespace ecsd::access {

/// A party may try this many wrong tokens at once, and then one in each interval.
inline constexpr int free_guesses = 5;
inline constexpr std::chrono::milliseconds guess_interval{250};
/// A token that has waited this long for its turn is turned away unchecked.
inline constexpr std::chrono::seconds max_guess_wait{4};
/// While this many parties are being slowed, all others count as one.
inline constexpr std::size_t max_slowed_parties = 4096;

/// What a token that is turned away is told.
inline constexpr std::string_view too_many_guesses =
    "too many wrong tokens are coming from this address or user, so this one was not checked; try "
    "again";

class Guess;

/// Paces the checking of tokens, for each party: an address or a local user.
///
/// A token waits *before* it is checked, in its party's one line. So neither more connections nor
/// hanging up gets an answer sooner. It never blocks, and is told the time.
class GuessLimiter {
public:
    using Instant = std::chrono::steady_clock::time_point;

    /// While it does, call `advance` several times in each `guess_interval`.
    bool has_waiting() const { return waiting_ > 0; }
    void advance(Instant now);

    std::size_t parties() const { return parties_.size(); }

private:
    friend class Guess;

    struct Party {
        /// When it will have paid for all its wrong guesses, at an interval each.
        Instant clear_at;
        std::list<Guess*> line;
        /// The guesses that refer to it: those in line, and those that are being checked.
        std::size_t guesses = 0;
    };

    Party& party_named(const std::string& name, Instant now);
    void forget_cleared(Instant now);
    static void serve(Party& party, Instant now);

    std::map<std::string, Party> parties_;
    Party others_;
    std::size_t waiting_ = 0;
    Instant next_sweep_;
};

/// A token that is to be checked. Its turn counts as a wrong guess, unless it is told otherwise.
class Guess {
public:
    using Instant = GuessLimiter::Instant;

    enum class State : std::uint8_t { waiting, has_turn, turned_away };

    /// If it has to wait, `wake` is called when the wait is over, and must not use the limiter.
    Guess(GuessLimiter& limiter, const std::string& party, Instant now, std::function<void()> wake);
    Guess(const Guess&) = delete;
    Guess& operator=(const Guess&) = delete;
    ~Guess();

    State state() const { return state_; }

    /// Gives its turn back. Call it once at most.
    void was_right(Instant now);

private:
    friend class GuessLimiter;

    void leave_line(State state);

    GuessLimiter& limiter_;
    GuessLimiter::Party& party_;
    Instant arrived_;
    std::function<void()> wake_;
    State state_ = State::waiting;
    /// Only while it waits.
    std::list<Guess*>::iterator place_;
};

}  // namespace ecsd::access
