#include "cli/output/cluster_output.hpp"

#include <algorithm>
#include <cstddef>

#include <fmt/format.h>

#include "cli/terminal/wording.hpp"

namespace ecsd::cli {

std::string short_id(const MemberStats& member) {
    constexpr std::size_t digits = 8;
    return to_string(member.id).substr(0, digits);
}

std::string hindrance_of(const ClusterStats& cluster) {
    return cluster.problem.empty() ? "it has no leader" : cluster.problem;
}

void add_cluster(const ClusterStats& cluster, Table& table) {
    table.add({"Cluster", cluster.name});
    table.add(
        {"Leader", fmt::format("{}, term {}", cluster.leader.empty() ? "none" : cluster.leader,
                               cluster.term)});
    table.add({"In sync", fmt::format("{} of {}; a change needs {}",
                                      std::ranges::count_if(cluster.members, &MemberStats::in_sync),
                                      cluster.members.size(), cluster.min_copies)});
    if (!cluster.problem.empty()) {
        table.add({"Problem", cluster.problem});
    }
}

void print_members(const ClusterStats& cluster, Output& output) {
    Table table({"MEMBER", "ADDRESS", "ROLE", "IN SYNC", "SEQUENCE", "RECORDS BEHIND"});
    table.align_right({4, 5});
    for (const MemberStats& member : cluster.members) {
        const bool is_known = member.connected || member.id == cluster.member;
        table.add({short_id(member), member.address,
                   std::string(member.seeding ? "seeding" : to_string(member.role)),
                   member.in_sync ? "yes" : "no",
                   is_known ? std::to_string(number(member.sequence)) : "-",
                   member.connected ? with_commas(member.lag_records) : "-"});
    }
    table.print_apart(output);
}

}  // namespace ecsd::cli
