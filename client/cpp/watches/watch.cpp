#include <utility>

#include <ecsd/watch.hpp>

#include "base/failure.hpp"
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

Result<void> Watch::set_params(Parameters params) {
    invariant(state_ != nullptr, "only a watch that was started has parameters");
    return detail::set_watch_params(state_, std::move(params));
}

std::optional<WorldPosition> Watch::position() const {
    return state_ ? state_->options.resume : std::nullopt;
}

std::optional<Error> Watch::error() const {
    return state_ ? state_->error : std::nullopt;
}

}  // namespace ecsd
