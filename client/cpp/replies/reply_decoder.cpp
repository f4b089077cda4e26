#include "cpp/replies/reply_decoder.hpp"

#include <atomic>
#include <cctype>
#include <string>

#include <fmt/format.h>

#include <ecsd/invariant.hpp>

#include "base/failure.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {
namespace {

Outcome::Output empty_output(Answer answer) {
    switch (answer) {
        case Answer::kept_rows:
        case Answer::rows:
            return std::vector<Chunk>{};
        case Answer::groups:
            return Groups{};
        case Answer::explanation:
            return Explanation{};
        case Answer::descriptions:
            return std::vector<Component>{};
        case Answer::migration:
            return Migrated{};
        case Answer::digest:
            return std::string{};
        case Answer::statistics:
            return std::shared_ptr<const Statistics>{};
        case Answer::log_lines:
            return LogLines{};
        case Answer::moment:
            return std::shared_ptr<const Moment>{};
        case Answer::files:
            return Backup{};
        case Answer::bytes:
            return std::vector<std::byte>{};
        case Answer::restoration:
            return Restoration{};
        case Answer::succession:
            return Succession{};
        case Answer::count:
            break;
    }
    return {};
}

template <class Into, class Table>
Result<void> decode_into(Outcome& outcome, const Table* table, OutputDecoder& decoder,
                         auto... extra) {
    auto* into = std::get_if<Into>(&outcome.output);
    if (table == nullptr || into == nullptr) {
        return malformed("a result of the wrong kind for its command");
    }
    return decoder.decode(*table, extra..., *into);
}

/// The server counts pieces where the user counts commands.
void renumber(std::string& message, std::size_t piece, std::uint32_t command) {
    const auto theirs = fmt::format("command {}", piece);
    const auto start = message.find(theirs);
    if (start != std::string::npos &&
        std::isdigit(static_cast<unsigned char>(message[start + theirs.size()])) == 0) {
        message.replace(start, theirs.size(), fmt::format("command {}", command));
    }
}

}  // namespace

std::uint64_t ReplyDecoder::next_id() {
    static std::atomic<std::uint64_t> last{0};
    return ++last;
}

Result<void> ReplyDecoder::add(SharedFrame frame) {
    const auto shared = std::make_shared<const SharedFrame>(std::move(frame));
    const wire::Reply& reply = *shared->frame.message().body_as_Reply();
    held_bytes_ += shared->frame.capacity();
    sequence_ = Sequence{reply.sequence()};
    if (const auto* error = reply.error()) {
        return reply.more() ? malformed("a refusal that goes on") : refuse(*error);
    }
    if (reply.recalled()) {
        if (plan_.repeat != Repeat::by_receipt) {
            return malformed("a recalled reply to a request that writes nothing");
        }
        recalled_ = true;
        reads_lost_ = true;
    }
    OutputDecoder decoder(shared->frame.size());
    for (const auto* result : elements(reply.results())) {
        ECSD_TRY(add(*result, decoder, shared));
    }
    if (!reply.more()) {
        ECSD_TRY(check_piece());
        pass_over_reads();
        if (pieces_begun_ != plan_.pieces.size()) {
            return malformed("a reply that leaves out a command");
        }
        done_ = true;
    }
    return {};
}

void ReplyDecoder::fail(Error error) {
    error_ = std::move(error);
    done_ = true;
}

void ReplyDecoder::restart() {
    outcomes_.clear();
    pieces_begun_ = 0;
    piece_count_ = 0;
    first_untaken_ = 0;
    held_bytes_ = 0;
    recalled_ = false;
    reads_lost_ = gave_chunks_;
}

bool ReplyDecoder::has_result(std::size_t command) const {
    invariant(command < plan_.commands.size(), "a reply is asked only about its own commands");
    return !reads_lost_ || plan_.commands[command].writes || plan_.commands[command].expects;
}

Result<void> ReplyDecoder::refuse(const wire::Error& error) {
    Error refusal = decode_error(error);
    if (error.command() >= std::ssize(plan_.pieces)) {
        return malformed("a refusal of a command that the request did not have");
    }
    if (error.command() >= 0) {
        const auto index = static_cast<std::size_t>(error.command());
        refusal.command = plan_.pieces[index].command;
        renumber(refusal.message, index, *refusal.command);
    }
    fail(std::move(refusal));
    return {};
}

Result<void> ReplyDecoder::add(const wire::ResultPart& result, OutputDecoder& decoder,
                               const std::shared_ptr<const SharedFrame>& frame) {
    ECSD_TRY(enter_piece(result.command()));
    const bool is_explained = command().answer == Answer::explanation &&
                              result.output_type() != wire::Output::Explanation;
    if (piece().continues || is_explained) {
        return {};
    }
    piece_count_ += result.count();
    outcomes_.back().count += result.count();
    if (std::holds_alternative<std::vector<Chunk>>(outcomes_.back().output)) {
        ECSD_TRY(add_rows(result, decoder, frame));
        if (result.output_type() == wire::Output::Rows) {
            return {};
        }
    }
    return add_output(result, decoder);
}

Result<void> ReplyDecoder::add_rows(const wire::ResultPart& result, OutputDecoder& decoder,
                                    const std::shared_ptr<const SharedFrame>& frame) {
    const auto* rows = result.output_as_Rows();
    auto chunk = rows != nullptr ? decoder.decode(*rows, command(), frame) : Chunk{};
    ECSD_TRY(chunk);
    if (chunk->entities.size() != result.count()) {
        return malformed("a count that differs from its rows");
    }
    if (!chunk->entities.empty()) {
        held_bytes_ += rows->handle_runs() != nullptr ? chunk->entities.size_bytes() : 0;
        std::get<std::vector<Chunk>>(outcomes_.back().output).push_back(std::move(*chunk));
    }
    return {};
}

Result<void> ReplyDecoder::add_output(const wire::ResultPart& result, OutputDecoder& decoder) {
    Outcome& outcome = outcomes_.back();
    switch (result.output_type()) {
        case wire::Output::Rows:
            return malformed("rows for a command that reads none");
        case wire::Output::Skipped:
            if (!command().skips || result.output() == nullptr) {
                return malformed("skipped targets for a command that skips none");
            }
            return decoder.decode(*result.output_as_Skipped(), piece(), outcome.skipped);
        case wire::Output::Groups:
            return decode_into<Groups>(outcome, result.output_as_Groups(), decoder, result.count());
        case wire::Output::Explanation:
            return decode_into<Explanation>(outcome, result.output_as_Explanation(), decoder);
        case wire::Output::Plan:
            return decode_into<Migrated>(outcome, result.output_as_Plan(), decoder);
        case wire::Output::Descriptions:
            if (command().answer == Answer::migration) {
                return decode_into<Migrated>(outcome, result.output_as_Descriptions(), decoder);
            }
            return decode_into<std::vector<Component>>(outcome, result.output_as_Descriptions(),
                                                       decoder);
        case wire::Output::Digest:
            return decode_into<std::string>(outcome, result.output_as_Digest(), decoder);
        case wire::Output::Statistics:
            return decode_into<std::shared_ptr<const Statistics>>(
                outcome, result.output_as_Statistics(), decoder);
        case wire::Output::LogLines:
            return decode_into<LogLines>(outcome, result.output_as_LogLines(), decoder);
        case wire::Output::Moment:
            return decode_into<std::shared_ptr<const Moment>>(outcome, result.output_as_Moment(),
                                                              decoder);
        case wire::Output::BackupFiles:
            return decode_into<Backup>(outcome, result.output_as_BackupFiles(), decoder);
        case wire::Output::Bytes:
            return decode_into<std::vector<std::byte>>(outcome, result.output_as_Bytes(), decoder);
        case wire::Output::Restoration:
            return decode_into<Restoration>(outcome, result.output_as_Restoration(), decoder);
        case wire::Output::Succession:
            return decode_into<Succession>(outcome, result.output_as_Succession(), decoder);
        default:
            // None, or something that a newer server adds.
            return {};
    }
}

Result<void> ReplyDecoder::enter_piece(std::size_t index) {
    if (index + 1 == pieces_begun_) {
        return {};
    }
    ECSD_TRY(check_piece());
    pass_over_reads();
    if (index != pieces_begun_ || index >= plan_.pieces.size()) {
        return malformed("results out of order");
    }
    begin_piece();
    return {};
}

void ReplyDecoder::pass_over_reads() {
    while (recalled_ && pieces_begun_ < plan_.pieces.size() &&
           !plan_.commands[plan_.pieces[pieces_begun_].command].writes) {
        begin_piece();
    }
}

void ReplyDecoder::begin_piece() {
    ++pieces_begun_;
    piece_count_ = 0;
    if (piece().command == outcomes_.size()) {
        outcomes_.emplace_back().output = empty_output(command().answer);
    }
}

// What is checked here, the conversions of an outcome take for granted.
Result<void> ReplyDecoder::check_piece() const {
    if (pieces_begun_ == 0) {
        return {};
    }
    const auto& output = outcomes_.back().output;
    const auto targets = piece().targets;
    if (std::holds_alternative<std::vector<Chunk>>(output) && targets &&
        !command().adds_dependents &&
        (command().skips ? piece_count_ > *targets : piece_count_ != *targets)) {
        return malformed("the wrong number of rows");
    }
    const auto* statistics = std::get_if<std::shared_ptr<const Statistics>>(&output);
    const auto* hash = std::get_if<std::string>(&output);
    const auto* moment = std::get_if<std::shared_ptr<const Moment>>(&output);
    const auto* backup = std::get_if<Backup>(&output);
    const auto* groups = std::get_if<Groups>(&output);
    const auto* explanation = std::get_if<Explanation>(&output);
    const auto* restoration = std::get_if<Restoration>(&output);
    const auto* succession = std::get_if<Succession>(&output);
    if (groups != nullptr && groups->size() != piece_count_) {
        return malformed("a count that differs from its groups");
    }
    if ((groups != nullptr && groups->columns.empty()) ||
        (explanation != nullptr && explanation->steps.empty()) ||
        (statistics != nullptr && !*statistics) || (hash != nullptr && hash->empty()) ||
        (moment != nullptr && !*moment) || (backup != nullptr && backup->files.empty()) ||
        (restoration != nullptr && restoration->entities.empty()) ||
        (succession != nullptr && succession->leader.empty())) {
        return malformed("a result without its output");
    }
    return {};
}

std::span<const Outcome> ReplyDecoder::outcomes() const {
    const bool last_is_whole = (done_ && !error_) || outcomes_.empty();
    return std::span(outcomes_).first(outcomes_.size() - (last_is_whole ? 0 : 1));
}

Outcome ReplyDecoder::take_outcome(std::size_t command) {
    invariant(command < outcomes_.size(), "an outcome is taken only once it has arrived");
    return std::move(outcomes_[command]);
}

std::vector<std::pair<std::uint32_t, Chunk>> ReplyDecoder::take_chunks() {
    std::vector<std::pair<std::uint32_t, Chunk>> taken;
    for (auto index = first_untaken_; index < outcomes_.size(); ++index) {
        if (plan_.commands[index].answer != Answer::rows) {
            continue;
        }
        auto& chunks = std::get<std::vector<Chunk>>(outcomes_[index].output);
        for (Chunk& chunk : std::exchange(chunks, {})) {
            taken.emplace_back(static_cast<std::uint32_t>(index), std::move(chunk));
        }
    }
    if (reads_lost_) {
        taken.clear();
    }
    gave_chunks_ = gave_chunks_ || !taken.empty();
    first_untaken_ = outcomes().size();
    held_bytes_ = 0;
    return taken;
}

}  // namespace ecsd::detail
