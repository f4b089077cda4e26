#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/cluster_output.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/table.hpp"
#include "json/json_object.hpp"
#include "notation/stats_json.hpp"
#include "wire/features.hpp"

namespace ecsd::cli {
namespace {

struct MemberView {
    std::string address;
    ClusterStats cluster;
};

Result<MemberView> view_of(Result<Client> member) {
    ECSD_TRY(member);
    auto stats = member->stats();
    ECSD_TRY(stats);
    auto& cluster = stats->cluster;
    if (!cluster) {
        return missing_feature(cluster_feature);
    }
    return MemberView{member->server().address, *std::move(cluster)};
}

Result<Client> connect_to_leading_member(const Options& options) {
    const auto leader = connect(options);
    ECSD_TRY(leader);
    return leader->member();
}

/// The leader's if it can be had, since only that has the members' lag.
Result<MemberView> best_view(Options options) {
    auto for_any = options;
    for_any.status_only = true;
    auto first = view_of(connect(for_any));
    if (!first || first->cluster.takes_writes || first->cluster.leader.empty()) {
        return first;
    }
    // Time for one round of the addresses, and not for an election.
    options.connect_timeout = std::min(options.connect_timeout, std::chrono::milliseconds(1000));
    auto leaders = view_of(connect_to_leading_member(options));
    return leaders ? leaders : first;
}

JsonObject succession_json(const Succession& succession) {
    JsonObject json;
    json.text("member", to_string(succession.member))
        .text("leader", succession.leader)
        .number("term", succession.term);
    return json;
}

std::string succession_text(const Succession& succession) {
    return fmt::format("{} leads, in term {}", printable(succession.leader), succession.term);
}

}  // namespace

Result<void> run_cluster(const Arguments& arguments, Output& output) {
    const auto view = best_view(brief_options(arguments));
    ECSD_TRY(view);
    const ClusterStats& cluster = view->cluster;
    if (output.wants_json()) {
        output.line(cluster_json(cluster));
    } else {
        Table table({"Seen by", view->address});
        add_cluster(cluster, table);
        table.print(output);
        print_members(cluster, output);
    }
    if (cluster.takes_writes) {
        return {};
    }
    if (cluster.role == MemberRole::follower) {
        return failure(ErrorCode::not_leader, "the leader at {} could not be asked",
                       printable(cluster.leader));
    }
    return failure(ErrorCode::not_leader, "the cluster takes no writes: {}", hindrance_of(cluster));
}

Result<void> run_handover(const Arguments& arguments, Output& output) {
    auto leader = connect_to_leading_member(client_options(arguments));
    ECSD_TRY(leader);
    const auto succession =
        leader->handover(arguments.operands.empty() ? "" : arguments.operands.front());
    ECSD_TRY(succession);
    output.line(output.wants_json() ? succession_json(*succession).finish()
                                    : succession_text(*succession));
    return {};
}

Result<void> run_recover(const Arguments& arguments, Output& output) {
    const auto options = for_one_member(client_options(arguments));
    if (!options.status_only) {
        return failure(ErrorCode::invalid_argument,
                       "give --server only the address of the member that is to lead");
    }
    auto member = connect(options);
    ECSD_TRY(member);
    const auto succession = member->recover({.allow_loss = arguments.allow_loss});
    ECSD_TRY(succession);
    if (output.wants_json()) {
        output.line(succession_json(*succession)
                        .number("sequence", number(succession->sequence))
                        .array("report", succession->report, json_string)
                        .boolean("recovered", arguments.allow_loss)
                        .finish());
    } else {
        for (const auto& line : succession->report) {
            output.line(printable(line));
        }
        output.write(arguments.allow_loss ? succession_text(*succession) + '\n' : "");
    }
    if (!arguments.allow_loss) {
        return failure(ErrorCode::data_loss,
                       "nothing was changed; to make {} the leader, add --allow-loss",
                       printable(succession->leader));
    }
    return {};
}

}  // namespace ecsd::cli
