#include "memory/system_memory.hpp"

#include "support/catch.hpp"
#include "support/daemon/process.hpp"

namespace ecsd::test::system_memory_test {

constexpr const char* version_2_mount =
    "30 2 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 none rw\n";

TEST_CASE("the cgroup's limit is the tightest along the process's own path") {
    struct Case {
        std::string mounts;
        std::string cgroups;
        std::vector<std::pair<std::string, std::string>> files;
        std::uint64_t limit;
    };
    const std::vector<Case> cases{
        {"", "", {}, 0},
        {version_2_mount, "0::/\n", {{"memory.max", "4096\n"}}, 4096},
        {version_2_mount, "0::/a\n", {{"a/memory.max", "max\n"}}, 0},
        {version_2_mount, "0::/../b\n", {{"memory.max", "9\n"}, {"../b/memory.max", "1\n"}}, 9},
        {version_2_mount,
         "0::/a/b:c/d\n",
         {{"a/memory.max", "700\n"},
          {"a/b:c/memory.max", "500\n"},
          {"a/b:c/d/memory.max", "max\n"},
          {"a/other/memory.max", "1\n"}},
         500},
        {version_2_mount, "0::/a\n", {{"a/memory.max", "max\n"}, {"a/memory.high", "600\n"}}, 600},
        {version_2_mount, "0::/a\n", {{"a/memory.max", "700\n"}, {"memory.high", "600\n"}}, 600},
        {version_2_mount, "0::/a\n", {{"a/memory.max", "500\n"}, {"a/memory.high", "max\n"}}, 500},
        // Version 1 beside version 2, and with no limit at its root.
        {"3 2 0:3 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n"
         "4 2 0:4 / /sys/fs/cgroup/two\\040words rw - cgroup cgroup rw,blkio,memory\n"
         "5 2 0:5 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n",
         "5:cpu:/other\n4:blkio,memory:/job\n0::/\n",
         {{"two words/memory.limit_in_bytes", "9223372036854771712\n"},
          {"two words/job/memory.limit_in_bytes", "8192\n"},
          {"two words/other/memory.limit_in_bytes", "1\n"},
          {"cpu/job/memory.limit_in_bytes", "1\n"}},
         8192},
        // A container that is shown only its own group.
        {"4 2 0:4 /docker/1f /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n",
         "4:memory:/docker/1f/inner\n",
         {{"memory/memory.limit_in_bytes", "300\n"},
          {"memory/inner/memory.limit_in_bytes", "200\n"}},
         200},
        {"4 2 0:4 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n",
         "4:memory:/\n",
         {{"memory/memory.limit_in_bytes", "9223372036854771712\n"}},
         0}};
    for (const Case& each : cases) {
        CAPTURE(each.cgroups);
        const TemporaryDirectory root;
        root.write("proc/self/mountinfo", each.mounts);
        root.write("proc/self/cgroup", each.cgroups);
        for (const auto& [name, content] : each.files) {
            root.write("sys/fs/cgroup/" + name, content);
        }
        CHECK(memory::cgroup_limit(root.path()).value_or(0) == each.limit);
    }
}

TEST_CASE("the default memory limit leaves room for the reserve and a snapshot") {
    constexpr std::uint64_t mib = ecsd::mebibyte;
    const auto explained = [](const memory::SystemMemory& system, std::uint64_t given = 0) {
        const auto safe = memory::safe_limit(system);
        return memory::explain_limit(given != 0 ? given : safe.bytes, safe);
    };
    CHECK_THAT(explained({1024 * mib}), contains("252 MiB, which") && contains("machine's"));
    CHECK_THAT(explained({1024 * mib, 2048 * mib}), contains("252 MiB"));
    CHECK_THAT(explained({1024 * mib, 512 * mib}), contains("124 MiB") && contains("cgroup's"));
    CHECK_THAT(explained({1024 * mib, {}, {}, 396 * mib}), contains("100 MiB") && contains("DATA"));
    CHECK_THAT(explained({1024 * mib, mib}), contains("is 8 MiB"));
    CHECK_THAT(explained({1024 * mib}, 300 * mib), contains("only has room for 252 MiB"));
}

}  // namespace ecsd::test::system_memory_test
