// The parts of Store that go over what has happened before.

#include <algorithm>

#include "base/text.hpp"
#include "commands/replies/kept_results.hpp"
#include "commands/store.hpp"

namespace ecsd::commands {

void Store::reset(Sequence sequence) {
    finish_long_reply();
    state_ = std::make_unique<State>(world_memory_, memory_, sequence);
    audience_->world_replaced();
}

void Store::build_indexes() {
    world().indexes().refresh_ordered();
    memory_.accept_world();
}

Result<void> Store::apply_all(records::ByteReader& in, const records::Origin& origin,
                              world::Transaction& transaction) {
    while (true) {
        const auto operation = operations_.next(in, origin);
        ECSD_TRY(operation);
        if (*operation == nullptr) {
            return {};
        }
        ECSD_TRY(records::apply(**operation, transaction, records::is_end_of_operations(in)));
    }
}

Result<void> Store::replay(std::span<const std::byte> record) {
    records::ByteReader in(record);
    const auto origin = records::Origin::read(in);
    world::Transaction transaction(world_to_change(), world::widest_limits, audience_->begin());
    ECSD_TRY(apply_all(in, origin, transaction));
    commit(transaction, origin, in.rest());
    memory_.accept_world();
    return {};
}

Result<void> Store::load(std::span<const std::byte> operations) {
    records::ByteReader in(operations);
    world::Transaction transaction(world_to_change(), world::widest_limits);
    ECSD_TRY(apply_all(in, {}, transaction));
    transaction.commit();
    memory_.accept_world();
    return {};
}

Result<void> Store::apply_sample(std::span<const std::byte> operations) {
    records::ByteReader in(operations);
    world::Transaction transaction(world_to_change(), world::widest_limits, audience_->begin());
    ECSD_TRY(apply_all(in, {}, transaction));
    transaction.commit();
    audience_->committed(sequence());
    return {};
}

Result<bool> Store::recall(const Request& request, Outcome& outcome) const {
    if (!request.resumed_at || request.client_id == Id{}) {
        return failure(
            ErrorCode::invalid_argument,
            "a retry needs a connection that resumed, with the client's id and position");
    }
    const auto number = request.last().number();
    const Receipts::Sender sender{request.client_id, request.rights->token};
    const auto [verdict, receipt] = receipts().recall(sender, number, *request.resumed_at);
    if (verdict == Receipts::Verdict::applied) {
        ReplyWriter reply(number, reply_memory_, world::Budget::unlimited());
        reply.set_recalled();
        try {
            ECSD_TRY(recall_results(receipt->results, sight_of(request.rights), reply));
            outcome.reply = reply.finish(receipt->sequence);
        } catch (const std::bad_alloc&) {
            // Any other refusal would say that it had not been applied.
            return failure(ErrorCode::outcome_unknown, "the server is out of memory");
        }
        return true;
    }
    const bool is_replica = commit_log().is_replica();
    const bool has_writes = request.has_writes();
    // A read would see what its client wrote after it.
    const bool is_out_of_order = has_writes
                                     ? verdict == Receipts::Verdict::overtaken
                                     : request.has_reads() && receipts().has_later(sender, number);
    if (is_out_of_order) {
        return failure(
            ErrorCode::not_applied,
            "request {} changed nothing, and its reply was lost; later requests have run "
            "since, so it was not run again",
            number);
    }
    if (!has_writes || (verdict == Receipts::Verdict::still_to_run && !is_replica)) {
        return false;
    }
    // Its record may be on its way here, and `not_leader` would say that it had not been applied.
    if (is_replica) {
        const std::string& leader = commit_log().refusal()->leader;
        return Error{ErrorCode::outcome_unknown,
                     fmt::format("this server is a replica, and does not know whether request {} "
                                 "was applied; its leader at {} does",
                                 number, printable(leader)),
                     std::nullopt, leader};
    }
    return failure(
        ErrorCode::outcome_unknown,
        "the server no longer knows whether request {} was applied, and has not run it again",
        number);
}

}  // namespace ecsd::commands
