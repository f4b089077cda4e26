#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "server/cluster/rig.hpp"

namespace ecsd::test::kept_marks_test {

using namespace std::chrono_literals;
using Labels = std::vector<std::string>;

Labels kept_by(Process& process) {
    Labels labels;
    const auto stats = process.member().stats().value();
    for (const auto& mark : stats.marks) {
        if (mark.kept) {
            labels.push_back(mark.label);
        }
    }
    return labels;
}

/// Member 2 is away while a mark is kept, and the records around it are pruned.
void keep_and_prune(Cluster& cluster, std::size_t name_count = 1) {
    cluster.journal_settings.retain_bytes = 1;
    cluster.found();
    cluster.crash(2);
    Guest guest(cluster, 0);
    model::Names names;
    for (std::size_t number = 0; number < name_count; ++number) {
        names.push_back(std::to_string(number) + std::string(1000, 'n'));
    }
    guest.answer({model::Spawn{.count = static_cast<std::uint32_t>(name_count), .names = names}});
    guest.answer({watching::Mark{"save", true}});
    for (int round = 0; round < 3; ++round) {
        guest.spawn();
        guest.answer({watching::Snapshot{}});
    }
    cluster.run(1s);
}

TEST_CASE("a member that is seeded past a kept mark has its snapshot before it is in sync") {
    Cluster cluster;
    keep_and_prune(cluster, 600);
    const auto file = cluster.disks[0]->files().at("kept-save");
    REQUIRE(file.size() > 2 * replication::Limits::frame_bytes);
    const std::size_t number = GENERATE(2, 3);
    cluster.disks.at(number)->before_step = [&](const FakeDisk::Step& step) {
        if (step.kind == FakeDisk::Step::Kind::create && step.name == "unfinished-fetched") {
            cluster[number].are_chores_stuck = true;
        }
    };
    cluster.start(number);
    cluster.run(3s);
    CHECK(cluster.in_sync() == "01");
    cluster[number].are_chores_stuck = false;
    cluster.await_in_sync("01" + std::to_string(number));
    CHECK_THAT(cluster[number].logged(), contains("fetching a seed"));
    CHECK(kept_by(cluster[number]) == Labels{"save"});

    cluster.crash(number);
    CHECK((cluster.disks.at(number)->files().at("kept-save") == file));
    CHECK(kept_by(cluster.start(number)) == Labels{"save"});
}

TEST_CASE("every member keeps a mark that is older than the cluster") {
    Cluster cluster;
    {
        TestServer alone(*cluster.disks[0]);
        alone.mark("old", true);
        alone.spawn(1);
        alone.settle();
        alone.close();
    }
    cluster.start(0);
    cluster.start(1);
    cluster.await_in_sync("01");
    CHECK(cluster.disks[1]->size_of("kept-old"));
    CHECK(kept_by(cluster[1]) == Labels{"old"});
}

TEST_CASE("a member joins without a kept mark that it cannot get, and tries again later") {
    Cluster cluster;
    keep_and_prune(cluster);
    const auto middle = cluster.disks[0]->size_of("kept-save").value() / 2;
    cluster.disks[0]->flip("kept-save", middle);
    cluster.start(2);
    cluster.await_in_sync("012");
    CHECK_THAT(cluster[2].logged(), contains("is not kept here"));
    CHECK(kept_by(cluster[2]).empty());
    CHECK(names_in(cluster.disks[2]->files(), journal::unfinished_prefix).empty());

    cluster.disks[0]->flip("kept-save", middle);
    cluster.run(31s);
    CHECK(kept_by(cluster[2]) == Labels{"save"});
}

TEST_CASE("a wish names no file but a kept mark's") {
    for (const std::string label : {"save", "a/../../secret", ""}) {
        journal::ByteWriter bytes;
        replication::Confirm{.wish = {1, label}}.write(bytes);
        const journal::Record record{.kind = journal::RecordKind::confirm,
                                     .payload = bytes.bytes()};
        CHECK(replication::read_message<replication::Confirm>(record).has_value() ==
              (label == "save"));
    }
}

}  // namespace ecsd::test::kept_marks_test
