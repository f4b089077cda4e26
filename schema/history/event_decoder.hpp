#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <protocol_generated.h>

#include <ecsd/event.hpp>
#include <ecsd/result.hpp>

namespace ecsd::events {

/// Reads the `Events` messages of one connection, in order.
class Decoder {
public:
    /// Takes a verified table. Whatever it holds, the events can be read with no further checks:
    /// each has the detail of its kind, and every value has the size of its type. One of a kind
    /// that this release does not know becomes a note.
    Result<std::vector<Event>> decode(const wire::Events& message);

private:
    Result<Event::Detail> decode_detail(const wire::Event& table);
    Result<Values> decode(const wire::Column& column, std::size_t rows) const;
    Result<Event::Detail> decode(Kind kind, const wire::CommandDetail& table) const;
    Result<Event::Detail> decode(Kind kind, const wire::ChangeDetail& table) const;

    std::vector<std::shared_ptr<const Component>> descriptions_;
    std::shared_ptr<const Heading> heading_;
};

}  // namespace ecsd::events
