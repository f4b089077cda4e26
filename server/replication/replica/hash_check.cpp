#include "replication/replica/hash_check.hpp"

#include "base/failure.hpp"
#include "base/text.hpp"
#include "replication/forked_hash.hpp"

namespace ecsd::replication {

void HashCheck::begin(std::uint64_t index) {
    if (std::exchange(is_hashing_, true)) {
        return;
    }
    pending_ = {index, store_.sequence()};
    fork_hash(environment_, store_, [this](const std::optional<std::string>& hash) {
        is_hashing_ = false;
        pending_.own = hash;
        compare();
    });
}

void HashCheck::take(const Hash& leaders) {
    if (leaders.index == pending_.index) {
        pending_.leaders = leaders.hash;
        compare();
    }
}

void HashCheck::compare() {
    if (!pending_.own || !pending_.leaders) {
        return;
    }
    const auto [index, sequence, own, leaders] = std::exchange(pending_, {});
    if (own == leaders) {
        ++count_;
        checked_ = sequence;
        return;
    }
    on_difference_(failure(ErrorCode::damaged,
                           "at sequence {} the replica's hash is {}, and the leader's is {}",
                           number(sequence), own.value(), printable(leaders.value())));
}

}  // namespace ecsd::replication
