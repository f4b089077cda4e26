#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include <sys/types.h>

#include "workload.hpp"

namespace bench {

using Seconds = std::chrono::duration<double>;

template <class Work>
Seconds time_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::steady_clock::now() - start;
}

inline void check_answer(bool right, std::string_view peer) {
    if (!right) {
        throw std::runtime_error(std::string(peer) + " gave a wrong answer");
    }
}

enum class Durability : std::uint8_t {
    none,
    /// No write is acknowledged before it is synced.
    synced,
};

/// A store under test, with a server of its own.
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
    virtual std::string version() const = 0;
    virtual pid_t process() = 0;

    /// Stores the whole model.
    virtual void load() = 0;

    /// Finds the fastest way to `read_all`, and says what it is.
    virtual std::string tune_read_all() = 0;
    virtual Seconds read_all() = 0;

    // These take `per_request` entities at a time, and wait for each reply.
    virtual Seconds get(Indexes indexes, std::size_t per_request) = 0;
    Seconds set(Indexes indexes, std::size_t per_request) { return set(indexes, per_request, 1); }

    /// With up to `depth` requests in flight.
    virtual Seconds set(Indexes indexes, std::size_t per_request, std::size_t depth) = 0;

    // These need `Durability::synced`.

    /// Puts its files into the form that loads fastest.
    virtual void compact() = 0;
    /// Stops the server cleanly, and times it from its start until it takes requests.
    virtual Seconds restart() = 0;

    Model& model() { return model_; }

protected:
    explicit Peer(std::size_t entities) : model_(entities) {}

    void check(bool right) const { check_answer(right, name()); }

private:
    Model model_;
};

}  // namespace bench
