#include <ecsd/client.hpp>

#include "base/failure.hpp"
#include "base/note.hpp"
#include "cpp/backup_reader.hpp"
#include "cpp/connection/connection.hpp"
#include "cpp/requests/outgoing_request.hpp"
#include "cpp/watches/watching.hpp"

namespace ecsd {
namespace {

Moment to_moment(detail::Outcome&& outcome) {
    return *std::get<std::shared_ptr<const Moment>>(std::move(outcome).output);
}

Restoration to_restoration(detail::Outcome&& outcome) {
    return std::get<Restoration>(std::move(outcome).output);
}

Succession to_succession(detail::Outcome&& outcome) {
    return std::get<Succession>(std::move(outcome).output);
}

}  // namespace

Result<Client> connect(const Options& options) {
    auto connection = detail::Connection::open(options);
    ECSD_TRY(connection);
    return Client(std::move(*connection));
}

Client& Client::operator=(Client&& other) noexcept {
    Client taken(std::move(other));
    std::swap(connection_, taken.connection_);
    return *this;
}

Client::~Client() {
    if (connection_) {
        connection_->close({ErrorCode::no_connection, "the client was destroyed"});
    }
}

detail::Connection& Client::connection() const {
    invariant(connection_ != nullptr, "a client is not used after it has been moved from");
    return *connection_;
}

Batch Client::batch() {
    return Batch(connection().shared_from_this());
}

Result<void> Client::note(std::string_view text) {
    ECSD_TRY(check_note(text));
    connection().set_note(text);
    return {};
}

void Client::journal_all(bool is_on) {
    connection().set_journal_all(is_on);
}

Result<Moment> Client::snapshot() {
    return submit(detail::HistoryAction{detail::Snapshot{}}, to_moment);
}

Result<Moment> Client::mark(std::string_view label, const MarkOptions& options) {
    return submit(detail::HistoryAction{detail::Mark{label, options.keep}}, to_moment);
}

Result<Backup> Client::backup(const BackupSink& sink) {
    return detail::read_backup(connection(), sink);
}

Result<Client> Client::at(std::string_view moment) const {
    auto past = connection().open_at(moment);
    ECSD_TRY(past);
    return Client(std::move(*past));
}

Result<Moment> Client::unmark(std::string_view label) {
    return submit(detail::HistoryAction{detail::Unmark{label}}, to_moment);
}

Result<Restoration> Client::restore(Entity entity, std::string_view moment,
                                    const RestoreOptions& options) {
    const detail::Restore restore{entity, {}, moment, options.take_back, options.dry_run};
    return submit(detail::HistoryAction{restore}, to_restoration);
}

Result<Restoration> Client::restore(std::string_view name, std::string_view moment,
                                    const RestoreOptions& options) {
    const detail::Restore restore{{}, name, moment, options.take_back, options.dry_run};
    return submit(detail::HistoryAction{restore}, to_restoration);
}

Result<Client> Client::member() const {
    auto other = connection().open_member();
    ECSD_TRY(other);
    return Client(std::move(*other));
}

Result<Succession> Client::handover(std::string_view successor) {
    return submit(detail::HistoryAction{detail::Handover{successor}}, to_succession);
}

Result<Succession> Client::recover(const RecoverOptions& options) {
    return submit(detail::HistoryAction{detail::Recover{options.allow_loss}}, to_succession);
}

Result<Moment> Client::seek(std::string_view moment) {
    return submit(detail::HistoryAction{detail::Seek{moment}}, to_moment);
}

Result<Moment> Client::step(std::int64_t count) {
    return submit(detail::HistoryAction{detail::Step{count}}, to_moment);
}

Result<LogLines> Client::next_log_lines(std::chrono::milliseconds timeout) {
    return connection().next_log_lines(timeout);
}

detail::UpdateHandler Client::handler_of(RawWatchCallback callback) {
    return [updated = std::move(callback)](const RawWatchUpdate& update, const bool& /*stopped*/) {
        if (updated) {
            updated(update);
        }
        return true;
    };
}

Result<Watch> Client::start_watch(const Target& target, const Selection& selection,
                                  const WatchOptions& options, bool is_typed,
                                  detail::UpdateHandler handler) {
    const auto state = detail::make_watch(target, selection, options, is_typed, std::move(handler));
    ECSD_TRY(state);
    Watch started(*state);
    ECSD_TRY(detail::start_watch(connection(), *state));
    return started;
}

Result<std::size_t> Client::poll(std::chrono::milliseconds timeout) {
    // A callback may destroy the client.
    const auto held = connection().shared_from_this();
    return detail::poll_watches(*held, timeout);
}

Result<void> Client::flush() {
    return connection().flush();
}

Result<void> Client::ping() {
    return connection().ping();
}

void Client::close() {
    connection().close({ErrorCode::no_connection, "close() was called"});
}

bool Client::is_open() const {
    return connection_ && connection_->is_open();
}

const ServerInfo& Client::server() const {
    return connection().server();
}

WorldPosition Client::position() const {
    return connection().position();
}

Result<void> Client::wait_for(WorldPosition position) {
    return connection().wait_for(position);
}

Result<detail::Outcome> Client::call(const detail::Action& action) {
    return detail::OutgoingRequest::call(connection(), action);
}

}  // namespace ecsd
