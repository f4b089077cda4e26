#include "http/token_gate.hpp"

#include <utility>

#include "access/tokens/token_list.hpp"

namespace ecsd::http {

void TokenGate::remember(std::string_view token) {
    if (known_.size() >= access::max_tokens) {
        known_.erase(known_.begin());
    }
    known_.insert(access::digest_of(token));
}

void TokenGate::advance() {
    if (guesses_.has_waiting()) {
        guesses_.advance(parts_.now());
    }
}

TokenCheck::TokenCheck(TokenGate& gate, std::string token, const std::string& party,
                       std::function<void()> wake)
    : gate_(gate),
      token_(std::move(token)),
      question_(std::make_shared<Question>(Question{std::move(wake)})) {
    if (token_.empty()) {
        refusal_ = {401, "this needs a token, as Authorization: Bearer TOKEN"};
    } else if (!access::is_beyond_guessing(token_) || !gate.knows(token_)) {
        guess_.emplace(gate.guesses_, party, gate.parts_.now(), question_->wake);
    }
}

bool TokenCheck::go_on() {
    using enum access::Guess::State;
    if (!guess_ || guess_->state() == waiting) {
        return !guess_;
    }
    const auto& answer = question_->answer;
    if (guess_->state() == turned_away) {
        refusal_ = {429, std::string(access::too_many_guesses)};
    } else if (answer ? answer->has_value() : gate_.knows(token_)) {
        gate_.remember(token_);
        guess_->was_right(gate_.parts_.now());
    } else if (!answer) {
        ask();
        return false;
    } else if (answer->error().code == ErrorCode::access_denied) {
        refusal_ = {401, "the token is not one that the server accepts"};
    } else {
        refusal_ = {503, "the server cannot be asked about the token now; try again"};
    }
    return true;
}

void TokenCheck::ask() {
    if (std::exchange(question_->is_asked, true)) {
        return;
    }
    const auto& parts = gate_.parts_;
    parts.on_other_thread([&parts, token = token_, weak = std::weak_ptr(question_)] {
        if (weak.expired()) {
            return;
        }
        parts.on_own_thread([weak, answer = parts.ask(token)] {
            if (const auto question = weak.lock()) {
                question->answer = answer;
                question->wake();
            }
        });
    });
}

}  // namespace ecsd::http
