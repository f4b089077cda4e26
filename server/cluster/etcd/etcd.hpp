#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <ecsd/result.hpp>

namespace ecsd::cluster {

/// The little of etcd that a cluster uses. For one thread, on which each `done` is called later.
///
/// A call may run more than once. One that has failed may have run, or may yet run.
class Etcd {
public:
    using Time = std::chrono::steady_clock::time_point;
    template <class Answer>
    using Done = std::function<void(const Result<Answer>&)>;

    enum class Lease : std::int64_t { none = 0 };

    /// The error of a call that names a lease which has run out, or has been revoked.
    static constexpr ErrorCode lease_is_gone = ErrorCode::unknown_name;

    struct Entry {
        std::string key;
        std::string value;
        /// The entry goes when this does.
        Lease lease = Lease::none;
        /// That of its last change. A put ignores it.
        std::uint64_t revision = 0;
    };
    using Entries = std::vector<Entry>;

    struct Transaction {
        /// They are made only if the first one's key has `revision` or, with zero, is absent.
        Entries puts{};
        std::uint64_t revision = 0;
        /// The answer is what is there afterwards under this start of a key. It is not empty.
        std::string prefix;
    };

    virtual ~Etcd() = default;

    virtual void transact(const Transaction& transaction, Time deadline, Done<Entries> done) = 0;
    virtual void grant(std::chrono::seconds lifetime, Time deadline, Done<Lease> done) = 0;
    virtual void renew(Lease lease, Time deadline, Done<void> done) = 0;
    virtual void revoke(Lease lease, Time deadline, Done<void> done) = 0;
};

}  // namespace ecsd::cluster
