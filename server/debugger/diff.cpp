#include <algorithm>

#include "base/failure.hpp"
#include "debugger/change.hpp"
#include "debugger/debugger.hpp"
#include "debugger/definition_printer.hpp"
#include "debugger/pairing.hpp"
#include "replay/moment.hpp"
#include "replay/player.hpp"
#include "types/description.hpp"

namespace ecsd::debugger {
namespace {

/// Prints what would turn one moment of a history into another.
class Comparer {
public:
    Comparer(Printer& printer, const replay::Player& from, const replay::Player& to)
        : printer_(printer),
          from_(from.world()),
          to_(to.world()),
          from_time_(from.ledger().world_time),
          to_time_(to.ledger().world_time),
          pairing_(from, to) {}

    void compare() {
        for (const Component* component : to_.catalog().all()) {
            const auto* old = pairing_.before(component->id);
            if (old == nullptr) {
                print_definition(printer_, "define", *component);
            } else if (old->name != component->name || difference(*old, *component)) {
                print_redefinition(printer_, *old, pairing_.with_hints(*component));
            }
        }
        const auto slots = std::max(from_.entities().slot_count(), to_.entities().slot_count());
        for (std::uint32_t slot = 0; slot < slots && printer_.is_open(); ++slot) {
            compare_slot(slot);
        }
        for (const Component* component : from_.catalog().all()) {
            if (pairing_.after(component->id) == nullptr) {
                print_definition(printer_, "undefine", *component);
            }
        }
    }

private:
    /// The slot's entity, or null.
    static Entity read(const world::World& world, std::uint32_t slot, Components& components) {
        const Entity entity{slot, world.entities().generation(slot)};
        if (!world.entities().contains(entity)) {
            return {};
        }
        read_components(world, slot, components);
        return entity;
    }

    void compare_slot(std::uint32_t slot) {
        const Entity was = read(from_, slot, before_);
        const Entity is = read(to_, slot, after_);
        ChangePrinter changes(printer_, is, to_.names().of(slot));
        const TimeToLive old_ttl{from_.deadlines().of(slot), from_time_};
        const TimeToLive new_ttl{to_.deadlines().of(slot), to_time_};
        if (was && was == is) {
            changes.rename(from_.names().of(slot));
            changes.retime(old_ttl, new_ttl);
            compare_components(changes);
            return;
        }
        if (was) {
            ChangePrinter(printer_, was, from_.names().of(slot))
                .whole({.is_spawn = false}, before_, old_ttl);
        }
        if (is) {
            changes.whole({.is_spawn = true}, after_, new_ttl);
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

    void compare_components(ChangePrinter& changes) const {
        for (const auto& old : before_) {
            changes.value(&old, value_of(after_, pairing_.after(old.component->id)));
        }
        for (const auto& value : after_) {
            if (value_of(before_, pairing_.before(value.component->id)) == nullptr) {
                changes.value(nullptr, &value);
            }
        }
    }

    Printer& printer_;
    const world::World& from_;
    const world::World& to_;
    world::WorldTime from_time_;
    world::WorldTime to_time_;
    Pairing pairing_;
    Components before_;
    Components after_;
};

}  // namespace

Result<void> run_diff(const DiffOptions& options) {
    const auto recording = replay::Recording::open(options.source.directory, warn);
    ECSD_TRY(recording);
    const auto from = replay::find_moment(*recording, options.from);
    ECSD_TRY(from);
    const auto to = replay::find_moment(*recording, options.to);
    ECSD_TRY(to);

    replay::OfflineStore before;
    replay::OfflineStore after;
    replay::Player at_from(*recording, before);
    replay::Player at_to(*recording, after);
    ECSD_TRY(at_from.seek(*from));
    ECSD_TRY(at_to.seek(*to));

    Printer printer(options.source.json);
    Comparer(printer, at_from, at_to).compare();
    return printer.finish({});
}

}  // namespace ecsd::debugger
