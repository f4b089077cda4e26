#include <optional>
#include <utility>

#include <ecsd/batch.hpp>

#include "cpp/requests/outgoing_request.hpp"

namespace ecsd {

struct Batch::State {
    std::shared_ptr<detail::Connection> connection;
    /// Made when it is first needed, and dropped when it is sent.
    std::optional<detail::OutgoingRequest> current;

    detail::OutgoingRequest& request() { return current ? *current : current.emplace(*connection); }

    std::shared_ptr<detail::ReplyDecoder> finish(detail::Departure departure) {
        auto reply = request().finish(departure);
        current.reset();
        return reply;
    }
};

Batch::Batch(std::shared_ptr<detail::Connection> connection) : state_(std::make_unique<State>()) {
    state_->connection = std::move(connection);
}

Batch::Batch(Batch&& other) noexcept = default;
Batch& Batch::operator=(Batch&& other) noexcept = default;
Batch::~Batch() = default;

Batch::State& Batch::state() const {
    invariant(state_ != nullptr, "a batch is not used after it has been moved from");
    return *state_;
}

std::size_t Batch::size() const {
    return state().current ? state().current->size() : 0;
}

std::size_t Batch::unsent_bytes() const {
    return state().current ? state().current->unsent_bytes() : 0;
}

detail::Place Batch::add(const detail::Action& action) {
    return state().request().add(action);
}

void Batch::note(std::string_view text) {
    state().request().set_note(text);
}

void Batch::journal_all() {
    state().request().set_journal_all();
}

Result<void> Batch::stage() {
    return state().request().stage();
}

Ticket Batch::send() {
    return {state().connection, state().finish(detail::Departure::now)};
}

Ticket Batch::queue() {
    return {state().connection, state().finish(detail::Departure::queued)};
}

Result<Reply> Batch::execute() {
    return send().receive();
}

}  // namespace ecsd
