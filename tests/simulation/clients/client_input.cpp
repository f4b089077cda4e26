// The parts of Client that take in the server's messages.

#include <algorithm>
#include <utility>

#include "base/raw_bytes.hpp"
#include "simulation/clients/client.hpp"
#include "simulation/replay_check.hpp"
#include "simulation/workload.hpp"
#include "support/catch.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::test::simulation {
namespace {

std::string_view as_text(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool depends_on_world(const model::Reply& reply) {
    return !reply.recalled && (!reply.error || reply.error->code != ErrorCode::too_few_copies);
}

void record(Trace& trace, const Exchange& exchange) {
    const Errand& errand = exchange.errand;
    const auto& reply = exchange.reply;
    if (reply.error) {
        trace.count("refused: " + std::string(to_string(reply.error->code)));
    } else {
        count_commands(trace, errand);
    }
    for (const auto& answer : reply.answers) {
        trace.count("index used", answer.explanation && !answer.explanation->index_step().empty());
    }
    trace.count("retry recalled", reply.recalled);
    trace.count("retry run", exchange.is_retry && !reply.recalled && !reply.error);
    if (errand.as<watching::Stats>() == nullptr && errand.as<watching::ReadLog>() == nullptr) {
        trace.mix(as_text(exchange.frames.back().bytes()));
    }
}

}  // namespace

void Client::read(Server& server) {
    const auto socket = socket_;
    if (socket->to_client.size() == 0) {
        if (socket->to_client.is_ended) {
            hang_up();
        }
        return;
    }
    inbox_->read(socket->to_client, random_);
    while (socket_ == socket) {
        const auto frames = inbox_->next();
        if (frames.empty()) {
            return;
        }
        take(frames, server);
    }
}

void Client::take(const Message& frames, Server& server) {
    INFO("client " << id_);
    const auto& message = frames.front().message();
    const Timeline::Hindsight hindsight(timeline_, position_ ? position_->epoch : 0);
    if (const auto* error = message.body_as_Error()) {
        INFO(view(error->message()));
        take_farewell(static_cast<ErrorCode>(error->code()));
    } else if (stage_ != Stage::serving) {
        REQUIRE(message.body_as_Welcome() != nullptr);
        take_welcome(*message.body_as_Welcome(), server);
    } else if (const auto* lines = message.body_as_LogLines()) {
        take_log_lines(*lines);
    } else if (message.body_as_WatchUpdate() != nullptr) {
        advance_to(mirrors_.take(frames, position_->epoch, server.store.clock().now().count()));
        trace_.mix(as_text(frames.back().bytes()));
    } else {
        take_reply(frames);
    }
}

void Client::take_welcome(const wire::Welcome& welcome, Server& server) {
    REQUIRE((!offered_ || timeline_.includes(*offered_)));
    connection_ = welcome.connection();
    welcomed_at_ = welcome.position()->sequence();
    REQUIRE(welcomed_at_ >= shown_at_dial_);
    REQUIRE(timeline_.includes({welcome.position()->epoch(), Sequence{welcomed_at_}}));
    timeline_.show(welcomed_at_);
    const bool needs_second = stage_ == Stage::first_greeting && !pending_.empty() &&
                              pending_.front().sent_at != offered_;
    position_ = {welcome.position()->epoch(), Sequence{welcomed_at_}};
    if (needs_second) {
        hang_up();
        dial(server, Stage::second_greeting);
    } else {
        stage_ = Stage::serving;
        send_again();
    }
}

void Client::take_farewell(ErrorCode code) {
    trace_.count("disconnected: " + std::string(to_string(code)));
    if (code == ErrorCode::history_lost) {
        REQUIRE((stage_ != Stage::serving && offered_ && !timeline_.includes(*offered_)));
        // It starts afresh, but still tries to resume its watches.
        ++id_;
        pending_.clear();
        position_.reset();
    } else {
        REQUIRE((code == ErrorCode::shutting_down || code == ErrorCode::superseded ||
                 code == ErrorCode::timed_out ||
                 (code == ErrorCode::not_leader && stage_ != Stage::serving)));
    }
    for (const Pending& request : pending_) {
        const auto* commit = timeline_.commit_of({id_, request.number});
        const bool has_changed_unanswered = stage_ == Stage::serving && commit != nullptr &&
                                            commit->connection == connection_ &&
                                            commit->reply.sequence > welcomed_at_;
        REQUIRE_FALSE(has_changed_unanswered);
    }
    hang_up();
}

void Client::take_reply(const Message& frames) {
    REQUIRE((!pending_.empty() && !socket_->occasions.empty()));
    const Pending request = std::move(pending_.front());
    pending_.pop_front();
    INFO((request.is_retry ? "retry " : "request ") << request.number);
    const Exchange exchange{{id_, request.number},
                            *request.errand,
                            request.is_retry,
                            socket_->occasions.front(),
                            frames};
    socket_->occasions.pop_front();
    const auto& reply = exchange.reply;
    REQUIRE(reply.number == request.number);
    REQUIRE(timeline_.includes({position_->epoch, Sequence{reply.sequence}}));
    const bool is_stale = reply.sequence < request.least_sequence && depends_on_world(reply);
    REQUIRE_FALSE(is_stale);
    trace_.count("reply from a deposed leader", timeline_.has_been_taken_over(position_->epoch));
    check_exchange(timeline_, exchange);
    advance_to(reply.recalled ? std::max(reply.sequence, number(position_->sequence))
                              : reply.sequence);
    record(trace_, exchange);
    trace_.count("change behind a long reply",
                 frames.size() > 4 && reply.sequence < timeline_.newest());
    if (request.errand->other) {
        follow_up(exchange);
    }
}

void Client::follow_up(const Exchange& exchange) {
    const Errand& errand = exchange.errand;
    if (const auto* rewatch = errand.as<watching::Rewatch>()) {
        mirrors_.end_rewatch(rewatch->watch, exchange.reply);
        return;
    }
    const auto* watch = errand.as<watching::Watch>();
    if (exchange.reply.error) {
        if (watch != nullptr) {
            mirrors_.stop(watch->id);
        }
        return;
    }
    const auto& result = exchange.first_result();
    if (watch != nullptr) {
        mirrors_.start(*watch, exchange.reply.sequence);
    } else if (const auto* unwatch = errand.as<watching::Unwatch>()) {
        mirrors_.stop(unwatch->id);
    } else if (const auto* mark = errand.as<watching::Mark>()) {
        if (random_.one_in(2)) {
            trace_.count("kept mark dropped", timeline_.kept_marks.erase(mark->label) > 0);
            ask({.other = watching::Unmark{mark->label}});
        }
    } else if (const auto* unmark = errand.as<watching::Unmark>()) {
        if (random_.one_in(3)) {
            trace_.count("label used again");
            timeline_.dropped_marks.erase(unmark->label);
            ask({.other = watching::Mark{unmark->label, random_.one_in(2)}});
        }
    } else if (const auto* lines = result.output_as_LogLines()) {
        last_log_line_ = lines->next() - 1;
    } else if (const auto* files = result.output_as_BackupFiles()) {
        backup_ = {files->sequence()};
        for (const auto* file : *files->files()) {
            ask({.other = watching::ReadBackup{static_cast<std::uint32_t>(backup_.names.size())}});
            backup_.names.push_back(file->name()->str());
        }
    } else if (const auto* bytes = result.output_as_Bytes()) {
        const auto file = errand.as<watching::ReadBackup>()->file;
        backup_.files[backup_.names.at(file)] = as_text(view(bytes->data()));
        if (file + 1 == backup_.names.size()) {
            INFO("a backup");
            REQUIRE(check_replay(timeline_, backup_.files, random_) == backup_.sequence);
            trace_.count("backup replayed");
        }
    }
}

void Client::take_log_lines(const wire::LogLines& lines) {
    last_log_line_ += lines.missed();
    for (const auto* line : elements(lines.lines())) {
        REQUIRE(line->number() == ++last_log_line_);
        trace_.count("log line followed");
    }
}

void Client::advance_to(std::uint64_t sequence) {
    REQUIRE(sequence >= number(position_->sequence));
    position_->sequence = Sequence{sequence};
    REQUIRE(timeline_.includes(*position_));
}

}  // namespace ecsd::test::simulation
