#include "commands/store.hpp"

#include <algorithm>
#include <new>

#include <ecsd/small_list.hpp>

#include "base/failure.hpp"
#include "base/note.hpp"
#include "base/text.hpp"
#include "commands/command_table.hpp"
#include "commands/replies/kept_results.hpp"
#include "commands/restore/restoring.hpp"
#include "commands/rules/judge.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::commands {
namespace {

world::Budget reply_budget(const Request& request, const Limits& limits, Patience& patience) {
    if (request.reply_room < limits.reply_bytes) {
        return {request.reply_room,
                [](std::uint64_t room) {
                    return fmt::format(
                        "the reply would not fit in the {} that other clients' buffers leave "
                        "(--max-buffer-bytes); try again, or ask for less",
                        byte_size(room));
                },
                &patience, Patience::byte_weight};
    }
    return {limits.reply_bytes,
            [](std::uint64_t limit) {
                return fmt::format("the reply would be larger than {} (--max-reply-bytes)",
                                   byte_size(limit));
            },
            &patience, Patience::byte_weight};
}

std::string too_much_decoded(std::uint64_t limit) {
    return fmt::format("the request refers to more than {} (--max-request-bytes)",
                       byte_size(limit));
}

std::string too_much_work(std::uint64_t limit) {
    return fmt::format("the request would visit more than {} rows (--max-work)", limit);
}

bool has_feature(const HistoryAdmin& admin, std::string_view name) {
    return std::ranges::find(added_features, name, &AddedFeature::name) != added_features.end() ||
           std::ranges::count(admin.features(), name) > 0;
}

/// Blames the first command that would add to the journal, if there is one.
Result<void> refuse_writes(const Request& request, Error refusal) {
    return request.for_each_command(refusal.command, [&](const wire::Command& command) {
        return needs_leader(command) ? refusal : Result<void>{};
    });
}

}  // namespace

Store::Store(const Limits& limits, std::pmr::memory_resource* world_memory,
             std::pmr::memory_resource* reply_memory)
    : limits_(limits),
      world_limits_{limits.entities, limits.tables, limits.request_bytes, limits.collection_bytes},
      memory_(limits.memory_bytes),
      world_memory_(world_memory),
      reply_memory_(reply_memory),
      state_(std::make_unique<State>(world_memory, memory_, Sequence{})) {}

Features Store::features() const {
    Features all = admin().features();
    for (const AddedFeature& added : added_features) {
        all.push_back(added.name);
    }
    return all;
}

Result<void> Store::check(const Request& request) const {
    ECSD_TRY(request.check_rights());
    if (const Error* refusal = commit_log().refusal()) {
        ECSD_TRY(refuse_writes(request, *refusal));
    }
    for (const Frame& frame : request.frames) {
        for (const auto* needed : elements(frame.message().body_as_Request()->features())) {
            if (!has_feature(admin(), view(needed))) {
                return missing_feature(view(needed));
            }
        }
    }
    if (const auto commands = request.command_count(); commands > limits_.commands) {
        return failure(ErrorCode::limit_exceeded, "the request has {} commands; the limit is {}",
                       commands, limits_.commands);
    }
    return check_note(view(request.last().note()));
}

Outcome Store::execute(const Request& request, Host& host) {
    std::optional<WorldTime> now;
    if (!world().deadlines().empty()) {
        now = clock().now();
        expire_before_request(*now);
    }
    const auto deadlines_before = world().deadlines().size();
    memory_.settle();
    Outcome outcome;
    std::optional<std::uint32_t> command;
    try {
        if (const auto done = attempt(request, now, host, outcome, command); !done) {
            outcome.refusal = done.error();
        }
    } catch (const GivenUp& given_up) {
        const bool is_stopping = given_up.reason() == GivenUp::Reason::stopping;
        outcome.refusal = Error{is_stopping ? ErrorCode::shutting_down : ErrorCode::limit_exceeded,
                                given_up.what()};
    } catch (const world::LimitExceeded& exceeded) {
        outcome.refusal = Error{ErrorCode::limit_exceeded, exceeded.what()};
    } catch (const std::bad_alloc& failed) {
        outcome.refusal = memory_.refusal(failed);
    }
    record_.clear();
    if (const auto deadlines = world().deadlines().size();
        deadlines > deadlines_before && is_expiry_behind()) {
        owed_expiries_ += deadlines - deadlines_before;
    }
    if (outcome.long_reply) {
        finish_long_reply();
        long_reply_ = outcome.long_reply;
    }
    if (outcome.refusal) {
        if (command) {
            outcome.refusal->command = command;
        }
        outcome.reply.clear();
        outcome.reply.push_back(
            refusal_frame(request.last().number(), sequence(), *outcome.refusal, reply_memory_));
    }
    return outcome;
}

Result<void> Store::attempt(const Request& request, std::optional<WorldTime> now, Host& host,
                            Outcome& outcome, std::optional<std::uint32_t>& command) {
    // First, since a refusal would say that it had not been applied, and rights can have changed.
    if (request.last().retry()) {
        const auto recalled = recall(request, outcome);
        ECSD_TRY(recalled);
        if (*recalled) {
            return {};
        }
    }
    ECSD_TRY(check(request));
    // Before memory is weighed. A request that only reads leaves its transaction unused.
    const bool has_writes = request.has_writes();
    world::World& target = has_writes ? world_to_change() : state_->world;
    const auto survey = Survey::of(request, world(), limits_, memory_, command);
    ECSD_TRY(survey);
    if (survey->gives_ttls && !now) {
        now = clock().now();
    }
    if (has_writes) {
        history_.log->begin_change(survey->only_takes_away);
    }
    Patience patience(world(), {.surroundings = request.surroundings,
                                .time_limit = limits_.time,
                                .only_reads = !has_writes});
    for (const Frame& frame : request.frames) {
        patience.allow_for_request(frame.size());
    }
    // Rolls back unless committed.
    world::Transaction transaction(target, world_limits_, audience_->begin(), survey->growth,
                                   &patience);
    const auto results_start =
        run_commands(request, *survey, now, transaction, patience, host, outcome, command);
    ECSD_TRY(results_start);
    if (*results_start) {
        commit(transaction, request.origin(), record_.bytes().subspan(**results_start));
    }
    return {};
}

Result<std::optional<std::size_t>> Store::run_commands(const Request& request, const Survey& survey,
                                                       std::optional<WorldTime> now,
                                                       world::Transaction& transaction,
                                                       Patience& patience, Host& host,
                                                       Outcome& outcome,
                                                       std::optional<std::uint32_t>& command) {
    Sight& sight = sights_.of(request.rights, world().catalog());
    const auto ceiling =
        memory_.enforce(survey.only_takes_away ? memory::Use::removal : memory::Use::work);
    std::pmr::vector<Entity> planned(survey.spawns, world_memory_);
    world().entities().peek(planned);
    history_.log->place(planned);

    const records::Origin origin = request.origin();
    const bool keeps_records = history_.log->keeps_records();
    if (keeps_records) {
        origin.write(record_);
    }
    ReplyWriter reply(origin.number, reply_memory_, reply_budget(request, limits_, patience));
    const bool journals_all = request.last().journal_all() || request.restoring != nullptr;
    records::RecordedTransaction recorded(transaction, keeps_records ? &record_ : nullptr,
                                          journals_all ? nullptr : history_.log->unsampled());
    Context context{.transaction = recorded,
                    .world = world(),
                    .limits = limits_,
                    .removals = state_->removals,
                    .reply = reply,
                    .bad_handles = outcome.bad_handles,
                    .compiler = compiler_,
                    .rights = *request.rights,
                    .sight = sight,
                    .planned = planned,
                    .decoded_bytes = {limits_.request_bytes, too_much_decoded, &patience,
                                      Patience::byte_weight},
                    .work = {limits_.work, too_much_work, &patience, Patience::work_weight},
                    .patience = patience,
                    .now = now.value_or(WorldTime{})};
    SmallList<std::uint32_t, 8> writes;
    auto commands_left = request.command_count();
    LongRows long_rows;
    context.long_rows = request.takes_long_reply && commands_left == 1 ? &long_rows : nullptr;
    context.restoring = request.restoring;
    Judge judge(context, transaction);
    const auto run_one = [&](const wire::Command& next) -> Result<void> {
        if (is_write(next)) {
            writes.push_back(*command);
        }
        context.is_last_command = --commands_left == 0;
        reply.begin_command(*command);
        ECSD_TRY(dispatch(context, host, next));
        sight.look_at(world().catalog());
        return judge.end_command(*command);
    };
    ECSD_TRY(request.for_each_command(command, run_one));
    ECSD_TRY(judge.end_request(command));
    if (!long_rows.runs.empty()) {
        outcome.long_reply = std::make_shared<LongReply>(world(), std::move(long_rows),
                                                         origin.number, sequence(), reply_memory_);
        return std::optional<std::size_t>{};
    }
    if (!recorded.changed() || (request.restoring != nullptr && request.restoring->is_dry_run)) {
        outcome.reply = reply.finish(sequence());
        return std::optional<std::size_t>{};
    }

    outcome.reply = reply.finish(next_after(sequence()));
    recorded.finish();
    const auto results_start = record_.size();
    if (origin.id != Id{}) {
        write_results(record_, outcome.reply, writes);
    }
    ECSD_TRY(history_.log->append(next_after(sequence()), now,
                                  record_.bytes().first(keeps_records ? record_.size() : 0)));
    history_.log->charge(origin.client, recorded.shares());
    return std::optional{results_start};
}

// A long reply holds runs and no pointers, so it need not be finished.
bool Store::compact(const world::Compactor::Tuning& tuning) noexcept {
    const auto ceiling = memory_.enforce(memory::Use::work);
    return state_->compactor.step(tuning);
}

world::World& Store::world_to_change() noexcept {
    finish_long_reply();
    state_->compactor.note_change();
    return state_->world;
}

void Store::finish_long_reply() noexcept {
    if (const auto reply = std::exchange(long_reply_, {}).lock()) {
        reply->finish();
    }
}

void Store::commit(world::Transaction& transaction, const records::Origin& origin,
                   std::span<const std::byte> results) noexcept {
    transaction.commit();
    history_.log->committed();
    state_->sequence = next_after(sequence());
    state_->removals.note(transaction, sequence(), origin.client);
    state_->held_expiries.note(transaction.ruled_changes());
    audience_->committed(sequence());
    if (origin.id != Id{}) {
        state_->receipts.add({origin.id, origin.token}, origin.number, sequence(), results);
    }
}

}  // namespace ecsd::commands
