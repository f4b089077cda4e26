#pragma once

#include <ecsd/event.hpp>
#include <ecsd/position.hpp>

namespace ecsd::events {

/// Takes the events of a search, in order.
class Sink {
public:
    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    virtual void take(Event event) = 0;

    /// In a feed: all events up to here have been given, and none after.
    virtual void reach(WorldPosition /*position*/) {}

    /// The next event may be long in coming.
    virtual void flush() {}

    /// False once no one is listening, so that a long search can stop.
    virtual bool is_open() const { return true; }
};

}  // namespace ecsd::events
