#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "debugger/emitting/change.hpp"
#include "debugger/emitting/definitions.hpp"
#include "debugger/inquiry.hpp"
#include "debugger/rights/past_sight.hpp"
#include "debugger/sample_notes.hpp"
#include "debugger/searches/pairing.hpp"
#include "replay/player.hpp"
#include "types/description.hpp"

namespace ecsd::debugger {
namespace {

/// Emits what would turn one moment of a history into another.
class Comparer {
public:
    Comparer(events::Sink& sink, const PastSight& sight, const replay::Player& from,
             const replay::Player& to)
        : out_(sink, sight),
          from_(from.world()),
          to_(to.world()),
          from_time_(from.ledger().world_time),
          to_time_(to.ledger().world_time),
          pairing_(from, to, sight) {}

    void compare() {
        for (const Component* component : to_.catalog().all()) {
            const auto* old = pairing_.before(component->id);
            if (old == nullptr) {
                out_.emit(events::Kind::define, events::Definition{*component});
            } else if (old->name != component->name || difference(*old, *component)) {
                emit_redefinition(out_, *old, pairing_.with_hints(*component));
            }
        }
        const auto slots = std::max(from_.entities().slot_count(), to_.entities().slot_count());
        for (std::uint32_t slot = 0; slot < slots && out_.is_open(); ++slot) {
            compare_slot(slot);
        }
        for (const Component* component : from_.catalog().all()) {
            if (pairing_.after(component->id) == nullptr) {
                out_.emit(events::Kind::undefine, events::Definition{*component});
            }
        }
    }

private:
    /// The slot's entity, or null.
    static Entity entity_in(const world::World& world, std::uint32_t slot) {
        const Entity entity{slot, world.entities().generation(slot)};
        return world.entities().contains(entity) ? entity : Entity{};
    }

    void compare_slot(std::uint32_t slot) {
        const Entity was = entity_in(from_, slot);
        const Entity is = entity_in(to_, slot);
        const TimeToLive old_ttl{from_.deadlines().of(slot), from_time_};
        const TimeToLive new_ttl{to_.deadlines().of(slot), to_time_};
        events::Change change{is, std::string{to_.names().of(slot)}};
        if (was && was == is) {
            if (const auto old_name = from_.names().of(slot); old_name != change.name) {
                auto rename = change;
                rename.old_name = old_name;
                out_.emit(events::Kind::rename, std::move(rename));
            }
            emit_retime(out_, change, old_ttl, new_ttl);
            compare_components(change);
            return;
        }
        if (was) {
            events::Change despawn{was, std::string{from_.names().of(slot)}};
            despawn.before = values_in(out_, from_, slot);
            despawn.ttl = old_ttl.left();
            out_.emit(events::Kind::despawn, std::move(despawn));
        }
        if (is) {
            change.after = values_in(out_, to_, slot);
            change.ttl = new_ttl.left();
            out_.emit(events::Kind::spawn, std::move(change));
        }
    }

    /// Null if `component` is null or absent.
    static const OwnedValue* value_of(const Components& components, const Component* component) {
        if (component == nullptr) {
            return nullptr;
        }
        const auto found =
            std::ranges::lower_bound(components, component->id, {},
                                     [](const OwnedValue& value) { return value.component->id; });
        return found != components.end() && found->component == component ? &*found : nullptr;
    }

    void compare_components(const events::Change& change) {
        read_components(from_, change.entity.slot, before_);
        read_components(to_, change.entity.slot, after_);
        for (const auto& old : before_) {
            const auto* value = value_of(after_, pairing_.after(old.component->id));
            if (value == nullptr) {
                emit_values(out_, change, out_.value_of(old), std::nullopt);
            } else if (value->component->id != old.component->id || value->bytes != old.bytes ||
                       value->capacity != old.capacity) {
                emit_values(out_, change, out_.value_of(old), out_.value_of(*value));
            }
        }
        for (const auto& value : after_) {
            if (value_of(before_, pairing_.before(value.component->id)) == nullptr) {
                emit_values(out_, change, std::nullopt, out_.value_of(value));
            }
        }
    }

    Emitter out_;
    const world::World& from_;
    const world::World& to_;
    world::WorldTime from_time_;
    world::WorldTime to_time_;
    Pairing pairing_;
    Components before_;
    Components after_;
};

}  // namespace

Result<void> run_diff(const Inquiry& inquiry, events::Sink& sink) {
    const auto from = inquiry.find_moment(*inquiry.search.since);
    ECSD_TRY(from);
    const auto to = inquiry.find_moment(*inquiry.search.until);
    ECSD_TRY(to);

    replay::OfflineStore before;
    replay::OfflineStore after;
    replay::Player at_from(inquiry.recording, before);
    replay::Player at_to(inquiry.recording, after);
    auto& earlier = *from <= *to ? at_from : at_to;
    auto& later = *from <= *to ? at_to : at_from;
    ECSD_TRY(earlier.seek(std::min(*from, *to)));
    const auto sight = PastSight::of(inquiry.rights, earlier);
    ECSD_TRY(sight);
    ECSD_TRY(later.seek(std::max(*from, *to)));

    SampleNotes notes(inquiry.recording);
    notes.check(at_from);
    notes.check(at_to);
    Comparer(sink, *sight, at_from, at_to).compare();
    return {};
}

}  // namespace ecsd::debugger
