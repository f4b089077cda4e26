// The part of OutputDecoder that reads what a member says of its cluster.

#include "cpp/replies/output_decoder.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {

ClusterStats OutputDecoder::decode(const wire::ClusterStats& cluster) {
    ClusterStats result{.name = copy(cluster.name()),
                        .member = id_of(cluster.member()),
                        .role = static_cast<MemberRole>(cluster.role()),
                        .term = cluster.term(),
                        .leader = copy(cluster.leader()),
                        .min_copies = cluster.min_copies(),
                        .takes_writes = cluster.takes_writes(),
                        .committed_sequence = Sequence{cluster.committed_sequence()},
                        .reaches_etcd = cluster.reaches_etcd(),
                        .problem = copy(cluster.problem())};
    for (const auto* member : elements(cluster.members())) {
        result.members.push_back({.id = id_of(member->id()),
                                  .address = copy(member->address()),
                                  .role = static_cast<MemberRole>(member->role()),
                                  .in_sync = member->in_sync(),
                                  .seeding = member->seeding(),
                                  .connected = member->connected(),
                                  .sequence = Sequence{member->sequence()},
                                  .lag_records = member->lag_records()});
    }
    return result;
}

Result<void> OutputDecoder::decode(const wire::Succession& succession, Succession& into) {
    into = {.member = id_of(succession.member()),
            .leader = copy(succession.leader()),
            .term = succession.term(),
            .sequence = Sequence{succession.sequence()}};
    for (const auto* line : elements(succession.report())) {
        into.report.push_back(copy(line));
    }
    return within_budget();
}

}  // namespace ecsd::detail
