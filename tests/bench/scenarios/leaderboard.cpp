#include <cstddef>
#include <memory>
#include <vector>

#include "bench/harness/scenario.hpp"
#include "bench/peers/leaderboards.hpp"

namespace bench {

void measure_leaderboard(Session& session) {
    constexpr std::size_t reads = 1000;
    constexpr std::size_t changes = 50 * Leaderboard::changes_per_request;
    session.stop_peers();
    std::vector<std::unique_ptr<Leaderboard>> boards;
    boards.push_back(start_ecsd_leaderboard(session.cores, session.entities));
    for (const auto& program : session.redises) {
        boards.push_back(start_redis_leaderboard(program, session.cores, session.entities));
    }
    const auto top = [&](Leaderboard& board) {
        return thousands_a_second(reads, board.read_top(reads));
    };
    const auto rank = [&](Leaderboard& board) {
        return thousands_a_second(reads, board.read_ranks(board.model().pick(reads)));
    };
    const auto change = [&](Leaderboard& board) {
        const auto indexes = board.model().pick(changes);
        board.model().change(indexes);
        return millions_a_second(changes, board.write(indexes));
    };
    session.add_rows("Top 100 by an index", "K requests/s",
                     interleave(session.repetitions, boards, top), {{session.valkey(), times(1)}});
    session.add_rows("Rank by an index", "K requests/s",
                     interleave(session.repetitions, boards, rank), {{session.valkey(), times(1)}});
    session.add_rows("Change indexed values, batches of 1,000", "M entities/s",
                     interleave(session.repetitions, boards, change),
                     {{session.valkey(), times(2)}});
    // A change that was lost would shift the ranks.
    for (const auto& board : boards) {
        top(*board);
        rank(*board);
    }
    session.report.notes.emplace_back(
        "Leaderboard: one request in flight, beside ZRANGE REV WITHSCORES, ZREVRANK, and one ZADD "
        "for each batch. A change moves a random player to a random place in the order.");
}

}  // namespace bench
