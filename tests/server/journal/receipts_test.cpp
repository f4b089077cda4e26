#include "commands/receipts.hpp"

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::receipts_test {

using commands::Receipts;
using records::ByteReader;
using records::ByteWriter;
using Bytes = std::vector<std::byte>;
using Verdict = Receipts::Verdict;

/// Receipts, beside a record of every request that was applied.
struct CheckedReceipts {
    Receipts::Sender sender(std::uint64_t client) { return {{1, client}, tokens[client]}; }

    void add(std::uint64_t client, std::uint64_t number, std::size_t result_bytes = 0) {
        static const Bytes zeros(Receipts::max_bytes);
        applied[client][number] = Sequence{++sequence};
        receipts.add(sender(client), number, Sequence{sequence},
                     std::span{zeros}.first(result_bytes));
    }

    /// Requires that the verdict is the truth or `unknown`.
    Verdict recall(const Receipts& from, std::uint64_t client, std::uint64_t number) {
        const auto& own = applied[client];
        const auto next = own.lower_bound(number);
        const auto seen = next == own.begin() ? Sequence{} : std::prev(next)->second;
        const auto [verdict, receipt] = from.recall(sender(client), number, seen);
        const auto truth = next == own.end()       ? Verdict::still_to_run
                           : next->first == number ? Verdict::applied
                                                   : Verdict::overtaken;
        REQUIRE((verdict == truth || verdict == Verdict::unknown));
        REQUIRE((verdict != Verdict::applied || receipt->sequence == next->second));
        return verdict;
    }
    Verdict recall(std::uint64_t client, std::uint64_t number) {
        return recall(receipts, client, number);
    }

    Receipts receipts;
    std::map<std::uint64_t, std::map<std::uint64_t, Sequence>> applied;
    std::map<std::uint64_t, std::string_view> tokens;
    std::uint64_t sequence = 0;
};

TEST_CASE("a verdict on a retry is never wrong and is the same after a snapshot") {
    Random random(8);
    CheckedReceipts checked;
    std::vector<std::uint64_t> numbers(12);
    std::map<Verdict, int> verdicts;
    for (int round = 0; round < 8; ++round) {
        for (int i = 0; i < 60; ++i) {
            const auto client = random.below(numbers.size());
            if (client % 2 == 1 && random.one_in(3)) {
                constexpr std::array names{"", "main", "clerk", "porter"};
                checked.tokens[client] = names.at(random.below(names.size()));
            }
            checked.add(client, numbers[client] += 1 + random.below(2),
                        random.one_in(20) ? 15 * mebibyte : 8);
        }
        ByteWriter out;
        checked.receipts.write(out);
        REQUIRE(out.size() <= Receipts::max_bytes);
        Receipts loaded;
        ByteReader in(out.bytes());
        loaded.read(in);
        for (std::size_t client = 0; client < numbers.size(); ++client) {
            for (std::uint64_t number = 1; number < numbers[client] + 2; ++number) {
                const auto verdict = checked.recall(client, number);
                REQUIRE(checked.recall(loaded, client, number) == verdict);
                ++verdicts[verdict];
            }
        }
    }
    CHECK(verdicts.size() == 4);
}

TEST_CASE("receipts are kept up to each bound and no further") {
    CheckedReceipts checked;
    SECTION("for one client") {
        for (std::uint64_t number = 1; number <= Receipts::max_per_client + 1; ++number) {
            checked.add(1, number);
        }
        CHECK(checked.recall(1, 1) == Verdict::unknown);
        CHECK(checked.recall(1, 2) == Verdict::applied);
    }
    SECTION("of clients") {
        for (std::uint64_t client = 1; client <= Receipts::max_clients + 1; ++client) {
            checked.add(client, 1);
        }
        CHECK(checked.recall(1, 1) == Verdict::unknown);
        CHECK(checked.recall(2, 1) == Verdict::applied);
    }
    SECTION("where what is forgotten was under another token") {
        checked.add(1, 1);
        checked.tokens[1] = "clerk";
        checked.add(1, 2, Receipts::max_bytes);
        checked.tokens[1] = "";
        CHECK(checked.recall(1, 1) == Verdict::applied);
        CHECK(checked.recall(1, 2) == Verdict::unknown);
        CHECK(checked.recall(1, 3) == Verdict::still_to_run);
    }
    SECTION("where one that is too large pushes out no other client's") {
        checked.add(1, 1);
        checked.add(2, 1, Receipts::max_bytes);
        CHECK(checked.recall(1, 1) == Verdict::applied);
        CHECK(checked.recall(2, 1) == Verdict::unknown);
    }
}

}  // namespace ecsd::test::receipts_test
