#include "store.hpp"

#include <new>

#include "actions.hpp"
#include "failure.hpp"
#include "text.hpp"
#include "wire_view.hpp"

namespace ecsd::commands {
namespace {

const wire::Request& request_in(const Frame& frame) {
    return *frame.message().body_as_Request();
}

/// Calls `visit(command)` until one fails. `index` says which is running.
template <class Visit>
Result<void> for_each_command(const Request& request, std::optional<std::uint32_t>& index,
                              Visit visit) {
    std::uint32_t next = 0;
    for (const Frame& frame : request.frames) {
        for (const auto* command : elements(request_in(frame).commands())) {
            index = next++;
            ECSD_TRY(visit(*command));
        }
    }
    index.reset();
    return {};
}

Result<void> check_envelope(const Request& request, const Limits& limits) {
    std::uint64_t commands = 0;
    for (const Frame& frame : request.frames) {
        commands += elements(request_in(frame).commands()).size();
        if (const auto& features = elements(request_in(frame).features()); features.size() > 0) {
            return failure(ErrorCode::unsupported_feature, "this server lacks the feature {}",
                           in_quotes(view(features[0])));
        }
    }
    if (commands > limits.commands) {
        return failure(ErrorCode::limit_exceeded, "the request has {} commands; the limit is {}",
                       commands, limits.commands);
    }
    return {};
}

/// Counts a request's spawns, so that too many are refused before anything is allocated.
Result<std::size_t> count_spawns(const Request& request, const Limits& limits,
                                 std::optional<std::uint32_t>& index) {
    std::size_t total = 0;
    ECSD_TRY(for_each_command(request, index, [&](const wire::Command& command) -> Result<void> {
        const auto* spawn = command.action_as_Spawn();
        total += spawn != nullptr ? spawn->count() : 0;
        if (total > limits.entities) {
            return failure(ErrorCode::limit_exceeded,
                           "the request spawns {} entities; a world holds at most {} "
                           "(--max-entities)",
                           total, limits.entities);
        }
        if (total * sizeof(Entity) > limits.request_bytes) {
            return failure(ErrorCode::limit_exceeded,
                           "the request spawns {} entities, whose handles alone are more than {} "
                           "(--max-request-bytes)",
                           total, byte_size(limits.request_bytes));
        }
        return {};
    }));
    return total;
}

Result<void> dispatch(Context& context, Host& host, const wire::Command& command) {
    if (command.action() == nullptr) {
        return failure(ErrorCode::invalid_argument, "the command has no action");
    }
    switch (command.action_type()) {
        case wire::Action::Define:
            return run(context, *command.action_as_Define());
        case wire::Action::Describe:
            return run(context, *command.action_as_Describe());
        case wire::Action::Spawn:
            return run(context, *command.action_as_Spawn());
        case wire::Action::Despawn:
            return run(context, *command.action_as_Despawn());
        case wire::Action::Set:
            return run(context, *command.action_as_Set());
        case wire::Action::Remove:
            return run(context, *command.action_as_Remove());
        case wire::Action::Rename:
            return run(context, *command.action_as_Rename());
        case wire::Action::Get:
            return run(context, *command.action_as_Get());
        case wire::Action::Query:
            return run(context, *command.action_as_Query());
        case wire::Action::Expect:
            return run(context, *command.action_as_Expect());
        case wire::Action::ExpectCount:
            return run(context, *command.action_as_ExpectCount());
        case wire::Action::Hash:
            return run(context, *command.action_as_Hash());
        default:
            return host.run(context, command);
    }
}

world::Budget reply_budget(const Request& request, const Limits& limits) {
    if (request.reply_room < limits.reply_bytes) {
        return {request.reply_room, [](std::uint64_t room) {
                    return fmt::format(
                        "the reply would not fit in the {} that other clients' buffers leave "
                        "(--max-buffer-bytes); try again, or ask for less",
                        byte_size(room));
                }};
    }
    return {limits.reply_bytes, [](std::uint64_t limit) {
                return fmt::format("the reply would be larger than {} (--max-reply-bytes)",
                                   byte_size(limit));
            }};
}

std::string too_much_decoded(std::uint64_t limit) {
    return fmt::format("the request refers to more than {} (--max-request-bytes)",
                       byte_size(limit));
}

std::string too_much_work(std::uint64_t limit) {
    return fmt::format("the request would visit more than {} rows (--max-work)", limit);
}

}  // namespace

Store::Store(const Limits& limits, std::pmr::memory_resource* world_memory,
             std::pmr::memory_resource* reply_memory)
    : limits_(limits),
      world_limits_{limits.entities, limits.tables, limits.request_bytes},
      reply_memory_(reply_memory),
      world_(world_memory) {}

Outcome Store::execute(const Request& request, Host& host) {
    Outcome outcome;
    std::optional<std::uint32_t> command;
    try {
        if (const auto done = attempt(request, host, outcome, command); !done) {
            outcome.refusal = done.error();
        }
    } catch (const world::LimitExceeded& exceeded) {
        outcome.refusal = Error{ErrorCode::limit_exceeded, exceeded.what()};
    } catch (const std::bad_alloc&) {
        outcome.refusal = Error{ErrorCode::limit_exceeded, "the server is out of memory"};
    }
    if (outcome.refusal) {
        outcome.refusal->command = command;
        outcome.reply.push_back(refusal_frame(request_in(request.frames.front()).number(),
                                              sequence_, *outcome.refusal, reply_memory_));
    }
    return outcome;
}

Result<void> Store::attempt(const Request& request, Host& host, Outcome& outcome,
                            std::optional<std::uint32_t>& command) {
    ECSD_TRY(check_envelope(request, limits_));
    const auto spawns = count_spawns(request, limits_, command);
    ECSD_TRY(spawns);
    std::pmr::vector<Entity> planned(*spawns, world_.memory());
    world_.entities().peek(planned);

    world::Transaction transaction(world_, world_limits_);  // Rolls back unless committed.
    ReplyWriter reply(request_in(request.frames.front()).number(), reply_memory_,
                      reply_budget(request, limits_));
    Context context{.transaction = transaction,
                    .world = world_,
                    .removals = removals_,
                    .reply = reply,
                    .bad_handles = outcome.bad_handles,
                    .planned = planned,
                    .decoded_bytes = {limits_.request_bytes, too_much_decoded},
                    .work = {limits_.work, too_much_work}};
    ECSD_TRY(for_each_command(request, command, [&](const wire::Command& next) {
        reply.begin_command(*command);
        return dispatch(context, host, next);
    }));

    const Sequence sequence{static_cast<std::uint64_t>(sequence_) +
                            (transaction.changed() ? 1 : 0)};
    outcome.reply = reply.finish(sequence);
    transaction.commit();
    sequence_ = sequence;
    removals_.note(transaction, sequence, request.client_name);
    return {};
}

}  // namespace ecsd::commands
