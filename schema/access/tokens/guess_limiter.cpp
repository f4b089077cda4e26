#include "access/tokens/guess_limiter.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::access {

void GuessLimiter::advance(Instant now) {
    serve(others_, now);
    for (auto& [name, party] : parties_) {
        serve(party, now);
    }
}

GuessLimiter::Party& GuessLimiter::party_named(const std::string& name, Instant now) {
    forget_cleared(now);
    return parties_.size() < max_slowed_parties || parties_.contains(name) ? parties_[name]
                                                                           : others_;
}

void GuessLimiter::forget_cleared(Instant now) {
    if (now >= next_sweep_) {
        next_sweep_ = now + guess_interval;
        std::erase_if(parties_, [&](const auto& entry) {
            return entry.second.guesses == 0 && entry.second.clear_at <= now;
        });
    }
}

void GuessLimiter::serve(Party& party, Instant now) {
    while (!party.line.empty()) {
        Guess& first = *party.line.front();
        if (party.clear_at <= now + (free_guesses - 1) * guess_interval) {
            party.clear_at = std::max(party.clear_at, now) + guess_interval;
            first.leave_line(Guess::State::has_turn);
        } else if (now - first.arrived_ >= max_guess_wait) {
            first.leave_line(Guess::State::turned_away);
        } else {
            return;
        }
        if (first.wake_) {
            first.wake_();
        }
    }
}

Guess::Guess(GuessLimiter& limiter, const std::string& party, Instant now,
             std::function<void()> wake)
    : limiter_(limiter),
      party_(limiter.party_named(party, now)),
      arrived_(now),
      place_(party_.line.insert(party_.line.end(), this)) {
    ++party_.guesses;
    ++limiter_.waiting_;
    GuessLimiter::serve(party_, now);
    wake_ = std::move(wake);
}

Guess::~Guess() {
    if (state_ == State::waiting) {
        leave_line(State::turned_away);
    }
    --party_.guesses;
}

void Guess::was_right(Instant now) {
    party_.clear_at -= guess_interval;
    GuessLimiter::serve(party_, now);
}

void Guess::leave_line(State state) {
    party_.line.erase(place_);
    --limiter_.waiting_;
    state_ = state;
}

}  // namespace ecsd::access
