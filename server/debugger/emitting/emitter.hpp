#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include <ecsd/event.hpp>

#include "debugger/rights/censor.hpp"
#include "debugger/rights/past_sight.hpp"
#include "history/sink.hpp"
#include "records/origin.hpp"
#include "spelling/wall_time.hpp"
#include "values/component_value.hpp"

namespace ecsd::debugger {

/// Where in history the events that follow belong.
struct Heading {
    Sequence sequence{};
    std::optional<WallTime> time{};
    /// Its text must last until the next heading.
    std::optional<records::Origin> origin{};
};

/// Makes events that own their parts out of views of a world and its records. Its sink gets only
/// what may be seen. A heading with no events is not shown, and costs next to nothing.
class Emitter {
public:
    Emitter(events::Sink& sink, PastSight sight) : sink_(sink), sight_(std::move(sight)) {}

    const PastSight& sight() const { return sight_; }

    void introduce(const Heading& heading);
    void emit(events::Kind kind, events::Event::Detail detail = {}, const Meaning& meaning = {});

    /// One copy serves all of a component's values, until it changes.
    std::shared_ptr<const Component> describe(const Component& component);
    events::Value value_of(OwnedValue value);

    bool is_open() const { return sink_.is_open(); }

private:
    events::Sink& sink_;
    PastSight sight_;
    std::optional<Heading> heading_;
    /// Made from that for its first event.
    std::shared_ptr<const events::Heading> shared_heading_;
    std::uint32_t headings_since_flush_ = 0;
    /// A migration may change a name and keep the id.
    std::multimap<ComponentId, std::shared_ptr<const Component>> descriptions_;
};

/// For following entities without a word about them.
class Silence final : public events::Sink {
public:
    void take(events::Event /*event*/) override {}
};

}  // namespace ecsd::debugger
