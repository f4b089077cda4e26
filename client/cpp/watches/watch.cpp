#include <ecsd/watch.hpp>

#include "cpp/watches/watching.hpp"

namespace ecsd {

Watch& Watch::operator=(Watch&& other) noexcept {
    Watch taken(std::move(other));
    std::swap(state_, taken.state_);
    return *this;
}

void Watch::cancel() noexcept {
    if (state_) {
        detail::stop_watch(*state_);
    }
}

std::optional<WorldPosition> Watch::position() const {
    return state_ ? state_->options.resume : std::nullopt;
}

std::optional<Error> Watch::error() const {
    return state_ ? state_->error : std::nullopt;
}

}  // namespace ecsd
