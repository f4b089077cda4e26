#include "debugger/emitting/emitter.hpp"

#include <string>
#include <utility>

namespace ecsd::debugger {
namespace {

/// So that a rare event does not wait for the end of a long journal.
constexpr std::uint32_t headings_per_flush = 1024;

events::Heading owned(const Heading& heading) {
    events::Heading copy{heading.sequence, heading.time};
    if (const auto& who = heading.origin) {
        copy.origin = events::Origin{std::string{who->client},  who->id,
                                     std::string{who->address}, who->connection,
                                     std::string{who->note},    std::string{who->token}};
    }
    return copy;
}

/// Copies share their types, so this need not look inside them.
bool is_copy_of(const Component& copy, const Component& component) {
    return copy.name == component.name && copy.layout == component.layout &&
           copy.document == component.document && copy.element.name == component.element.name &&
           copy.element.structure == component.element.structure &&
           copy.element.enumeration == component.element.enumeration &&
           copy.capacity == component.capacity && copy.attributes == component.attributes;
}

}  // namespace

void Emitter::introduce(const Heading& heading) {
    heading_ = heading;
    shared_heading_.reset();
    if (++headings_since_flush_ == headings_per_flush) {
        headings_since_flush_ = 0;
        sink_.flush();
    }
}

void Emitter::emit(events::Kind kind, events::Event::Detail detail, const Meaning& meaning) {
    if (!censor(sight_, kind, detail, meaning)) {
        return;
    }
    if (heading_ && !shared_heading_) {
        auto heading = owned(*heading_);
        censor(sight_, heading);
        shared_heading_ = std::make_shared<const events::Heading>(std::move(heading));
    }
    sink_.take({kind, shared_heading_, std::move(detail)});
}

std::shared_ptr<const Component> Emitter::describe(const Component& component) {
    for (auto [known, end] = descriptions_.equal_range(component.id); known != end; ++known) {
        if (is_copy_of(*known->second, component)) {
            return known->second;
        }
    }
    return descriptions_.emplace(component.id, std::make_shared<const Component>(component))
        ->second;
}

events::Value Emitter::value_of(OwnedValue value) {
    return {describe(*value.component), std::nullopt, std::move(value.bytes), value.capacity};
}

}  // namespace ecsd::debugger
