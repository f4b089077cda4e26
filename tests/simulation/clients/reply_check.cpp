#include "simulation/clients/reply_check.hpp"

#include <algorithm>
#include <span>

#include "simulation/server.hpp"
#include "simulation/workload.hpp"
#include "support/catch.hpp"

namespace ecsd::test::simulation {
namespace {

template <class Command, class... Kinds>
constexpr bool is_one_of = (std::is_same_v<Command, Kinds> || ...);

bool only_reads(const model::Command& command) {
    using namespace model;
    return std::visit(
        []<class Kind>(const Kind&) {
            return is_one_of<Kind, Describe, Get, Query, Expect, ExpectCount, Hash, Aggregate>;
        },
        command);
}

bool only_describes(const model::Command& command) {
    return std::holds_alternative<model::Describe>(command);
}

std::uint64_t spawns_in(std::span<const model::Command> request) {
    std::uint64_t count = 0;
    for (const auto& command : request) {
        const auto* spawn = std::get_if<model::Spawn>(&command);
        count += spawn != nullptr ? spawn->count : 0;
    }
    return count;
}

void require_no(const std::string& problem) {
    INFO(problem);
    REQUIRE(problem.empty());
}

void check_change(const Timeline::Commit& commit, const Exchange& exchange) {
    const auto& request = exchange.errand.commands;
    auto reply = exchange.reply;
    REQUIRE_FALSE(reply.error);
    REQUIRE(reply.sequence == commit.reply.sequence);
    REQUIRE((exchange.is_retry || !reply.recalled));
    if (exchange.errand.other) {
        REQUIRE(reply.answers.at(0).count > 0);
        return;
    }
    auto wanted = commit.reply;
    auto compared = request;
    if (reply.recalled) {
        reply.answers.resize(request.size());
        for (std::size_t i = 0; i < request.size(); ++i) {
            if (only_reads(request[i])) {
                compared[i] = model::ExpectCount{};
                wanted.answers[i] = {};
            } else if (reply.answers[i].descriptions.size() <=
                       wanted.answers[i].descriptions.size()) {
                // It describes components as they are now, and leaves out those that have migrated.
                wanted.answers[i].descriptions = reply.answers[i].descriptions;
            }
        }
    }
    require_no(model::compare_replies(compared, std::move(wanted), reply));
}

/// False unless it is one of the refusals that the model knows nothing of.
bool check_server_refusal(const Timeline& timeline, const Exchange& exchange) {
    const Errand& errand = exchange.errand;
    switch (exchange.reply.error ? exchange.reply.error->code : ErrorCode::unknown) {
        case ErrorCode::not_applied:
            REQUIRE((exchange.is_retry && timeline.is_overtaken(exchange.key)));
            REQUIRE((errand.as<watching::Migrate>() != nullptr || errand.is_doomed ||
                     !std::ranges::all_of(errand.commands, only_describes)));
            return true;
        case ErrorCode::disk_full:
        case ErrorCode::disk_error:
            REQUIRE(timeline.has_had_disk_faults);
            REQUIRE((errand.other || timeline.was_turned_down(exchange.key)));
            return true;
        case ErrorCode::too_few_copies:
            return true;
        case ErrorCode::limit_exceeded:
            if (const auto at = exchange.reply.error->command;
                !errand.other && at &&
                std::holds_alternative<model::Aggregate>(errand.commands.at(*at))) {
                return false;
            }
            // Or there are too many backups or kept marks under way.
            REQUIRE(
                (errand.as<watching::Backup>() != nullptr ||
                 errand.as<watching::Mark>() != nullptr ||
                 timeline.at(exchange.reply.sequence).entities.size() + spawns_in(errand.commands) >
                     Server::max_entities));
            return true;
        default:
            return false;
    }
}

/// After a crash, a spawn may skip generations, which makes their handles stale for the rest of its
/// request. A refusal does not say which slots it took, so the model calls those handles unissued.
bool may_have_been_skipped(const model::Request& request, const model::Reply& reply) {
    return reply.error && reply.error->code == ErrorCode::stale_handle &&
           spawns_in(std::span{request}.first(reply.error->command.value())) > 0;
}

void check_commands(Timeline& timeline, const Exchange& exchange) {
    const auto& request = exchange.errand.commands;
    const auto& reply = exchange.reply;
    REQUIRE((std::ranges::all_of(request, only_describes) ||
             !timeline.is_overtaken(exchange.key, reply.sequence)));
    auto& world = timeline.at(reply.sequence, exchange.occasion);
    auto problem = model::check_reply(world, request, reply);
    if (!problem.empty() && may_have_been_skipped(request, reply)) {
        auto as_unissued = reply;
        as_unissued.error->code = ErrorCode::unissued_handle;
        if (model::check_reply(world, request, as_unissued).empty()) {
            problem.clear();
        }
    }
    require_no(problem);
    for (const auto& answer : reply.answers) {
        if (!answer.hash.empty()) {
            timeline.check_hash(reply.sequence, answer.hash);
        }
    }
}

void check_mark(Timeline& timeline, const watching::Mark& mark, const Exchange& exchange) {
    if (const auto& error = exchange.reply.error) {
        REQUIRE((exchange.is_retry && error->code == ErrorCode::name_taken));
    } else if (mark.keep) {
        timeline.kept_marks[mark.label] = exchange.first_result().output_as_Moment()->sequence();
    }
}

/// A mark that is not kept may have been pruned.
void check_unmark(Timeline& timeline, const watching::Unmark& unmark, const Exchange& exchange) {
    if (const auto& error = exchange.reply.error) {
        REQUIRE((error->code == ErrorCode::unknown_name ||
                 (exchange.is_retry && error->code == ErrorCode::name_taken)));
    } else {
        timeline.dropped_marks.insert(unmark.label);
    }
}

void check_other(Timeline& timeline, const Exchange& exchange) {
    const Errand& errand = exchange.errand;
    const auto& reply = exchange.reply;
    const auto* rewatch = errand.as<watching::Rewatch>();
    const auto* watch = rewatch != nullptr ? &rewatch->watch : errand.as<watching::Watch>();
    auto world = timeline.at(reply.sequence);
    if (watch != nullptr && model::predict(world, {query_for(*watch)}, {}).error) {
        REQUIRE((reply.error && reply.error->command == 0U));
    } else if (errand.is_doomed) {
        REQUIRE((reply.error && reply.error->code == ErrorCode::null_handle));
    } else if (const auto* mark = errand.as<watching::Mark>()) {
        check_mark(timeline, *mark, exchange);
    } else if (const auto* unmark = errand.as<watching::Unmark>()) {
        check_unmark(timeline, *unmark, exchange);
    } else {
        REQUIRE_FALSE(reply.error);
    }
    if (reply.error) {
        return;
    }
    const auto& result = exchange.first_result();
    if (const auto* migration = errand.as<watching::Migrate>()) {
        REQUIRE(migrate(world, *migration).sequence == reply.sequence);
    } else if (const auto* statistics = result.output_as_Statistics()) {
        REQUIRE(statistics->entities() == world.entities.size());
        REQUIRE(statistics->history()->newest_sequence() == reply.sequence);
    } else if (const auto* moment = result.output_as_Moment()) {
        timeline.promise(moment->sequence());
    } else if (const auto* files = result.output_as_BackupFiles()) {
        timeline.back_up(files->sequence());
    }
}

}  // namespace

void check_exchange(Timeline& timeline, const Exchange& exchange) {
    const auto& reply = exchange.reply;
    INFO("at " << reply.sequence << ": " << (reply.error ? reply.error->message : "accepted"));
    timeline.show(reply.sequence);
    const auto* commit = timeline.commit_of(exchange.key);
    if (reply.error && reply.error->code == ErrorCode::timed_out) {
        // Its frames came too far apart, and it was not looked up.
        REQUIRE((exchange.errand.commands.size() > 1 && (exchange.is_retry || commit == nullptr)));
    } else if (commit != nullptr) {
        check_change(*commit, exchange);
    } else if (!check_server_refusal(timeline, exchange)) {
        REQUIRE_FALSE(reply.recalled);
        (exchange.errand.other ? check_other : check_commands)(timeline, exchange);
    }
    timeline.close(exchange.key);
}

}  // namespace ecsd::test::simulation
