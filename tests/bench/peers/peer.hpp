#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <sys/types.h>

#include "bench/harness/timing.hpp"
#include "bench/workloads/workload.hpp"

namespace bench {

enum class Durability : std::uint8_t {
    none,
    /// No write is acknowledged before it is synced.
    synced,
};

/// How work is cut into requests. At most one of `depth` and `connections` is above 1.
struct Pace {
    std::size_t per_request = 1000;
    /// Requests in flight on one connection.
    std::size_t depth = 1;
    /// One thread serves these in turn, and keeps a request in flight on each.
    std::size_t connections = 1;
};

/// A server under test.
///
/// Each operation times only the exchange: from input that is ready to send, until the values are
/// in this process or the write is acknowledged. Reads then check every value against the model,
/// and throw if one is wrong.
class Peer {
public:
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    virtual ~Peer() = default;

    virtual std::string name() const = 0;

    /// Stores the whole model.
    virtual void load() = 0;

    /// Finds the fastest way to `read_all`, and says what it is.
    virtual std::string tune_read_all() = 0;
    virtual Seconds read_all() = 0;

    virtual Seconds get(Indexes indexes, const Pace& pace) = 0;
    /// Writes what the model has.
    virtual Seconds set(Indexes indexes, const Pace& pace) = 0;

    /// Reads `count` rows in the order in which they are stored, and times one request that writes
    /// them back with new values.
    virtual Seconds write_back(std::size_t first, std::size_t count);

    // Each call picks new entities, so that none is in a cache because of the last.
    Seconds get_at_random(std::size_t requests, const Pace& pace);
    Seconds set_at_random(std::size_t requests, const Pace& pace);

    Model& model() { return model_; }

protected:
    explicit Peer(std::size_t entities) : model_(entities) {}

    void check(bool right) const { check_answer(right, name()); }

private:
    /// Gives the entities new values, and reads them back to check the write.
    Seconds change(Indexes indexes, const Pace& pace);

    Model model_;
};

/// A peer that is a database.
class Store : public Peer {
public:
    virtual pid_t process() = 0;

    // These need `Durability::synced`.

    /// Puts its files into the form that loads fastest.
    virtual void compact() = 0;
    /// Stops the server cleanly, and times it from its start until it takes requests.
    virtual Seconds restart() = 0;

protected:
    using Peer::Peer;
};

}  // namespace bench
