#include "cli/output/replication_output.hpp"

#include <chrono>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "cli/terminal/wording.hpp"

namespace ecsd::cli {

std::string hindrance_of(const ReplicationStats& replication) {
    if (!replication.problem.empty()) {
        return replication.problem;
    }
    return replication.seeding ? "it is fetching a new copy of the world" : "it is not connected";
}

void add_replication(const ReplicationStats& replication, Table& table) {
    table.add({"Role", std::string(replication.role())});
    if (!replication.is_replica()) {
        return;
    }
    table.add({"Leader", fmt::format("{}, {}", replication.leader,
                                     replication.connected ? "connected" : "not connected")});
    if (!replication.is_following()) {
        table.add({"Not following", hindrance_of(replication)});
    }
    const auto lag = std::chrono::ceil<std::chrono::milliseconds>(replication.lag);
    table.add({"Lag", fmt::format("{} (records: {}); the leader was last at sequence {}",
                                  lag.count() == 0 ? "none" : duration_text(lag),
                                  with_commas(replication.lag_records),
                                  number(replication.leader_sequence))});
    if (replication.hash_checks != 0) {
        table.add({"Hash checks",
                   fmt::format("{}, the last at sequence {}", with_commas(replication.hash_checks),
                               number(replication.checked_sequence))});
    }
}

void print_replicas(const ReplicationStats& replication, Output& output) {
    Table table({"REPLICA", "TOKEN", "STATE", "SEQUENCE", "RECORDS BEHIND"});
    table.align_right({3, 4});
    for (const ReplicaStats& replica : replication.replicas) {
        table.add({replica.address, replica.token.empty() ? "-" : replica.token,
                   replica.seeding ? "seeding" : "following",
                   std::to_string(number(replica.sequence)), with_commas(replica.lag_records)});
    }
    table.print_apart(output);
}

}  // namespace ecsd::cli
