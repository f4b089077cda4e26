#include <algorithm>

#include "change.hpp"
#include "failure.hpp"
#include "inspect.hpp"
#include "moment.hpp"
#include "player.hpp"

namespace ecsd::inspect {
namespace {

/// Prints what would turn one world into another. Both are moments of one history, so a
/// component's id means the same in each.
class Comparer {
public:
    Comparer(Printer& printer, const world::World& from, const world::World& to)
        : printer_(printer), from_(from), to_(to) {}

    void compare() {
        list_definitions("define", to_.catalog(), from_.catalog().size());
        const auto slots = std::max(from_.entities().slot_count(), to_.entities().slot_count());
        for (std::uint32_t slot = 0; slot < slots && printer_.is_open(); ++slot) {
            compare_slot(slot);
        }
        list_definitions("undefine", from_.catalog(), to_.catalog().size());
    }

private:
    void list_definitions(std::string_view kind, const Catalog& catalog, std::size_t first) {
        for (auto id = first; id < catalog.size(); ++id) {
            print_definition(printer_, kind, catalog[static_cast<ComponentId>(id)]);
        }
    }

    /// The slot's entity, or null.
    static Entity read(const world::World& world, std::uint32_t slot, Components& components) {
        const Entity entity{slot, world.entities().generation(slot)};
        if (!world.entities().contains(entity)) {
            return {};
        }
        read_components(world, entity, components);
        return entity;
    }

    void compare_slot(std::uint32_t slot) {
        const Entity was = read(from_, slot, before_);
        const Entity is = read(to_, slot, after_);
        ChangePrinter changes(printer_, is, to_.names().of(slot));
        if (was && was == is) {
            changes.rename(from_.names().of(slot));
            compare_components(changes);
            return;
        }
        if (was) {
            ChangePrinter(printer_, was, from_.names().of(slot)).despawn(before_);
        }
        if (is) {
            changes.spawn(after_);
        }
    }

    void compare_components(ChangePrinter& changes) const {
        const auto id_at = [](const Components& components, std::size_t index) {
            return index < components.size() ? components[index].component->id
                                             : ComponentId{UINT32_MAX};
        };
        for (std::size_t i = 0, j = 0; i < before_.size() || j < after_.size();) {
            const auto id = std::min(id_at(before_, i), id_at(after_, j));
            const auto* before = id_at(before_, i) == id ? &before_[i++] : nullptr;
            const auto* after = id_at(after_, j) == id ? &after_[j++] : nullptr;
            changes.value(before, after);
        }
    }

    Printer& printer_;
    const world::World& from_;
    const world::World& to_;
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
    ECSD_TRY(replay::Player(*recording, before).seek(*from));
    ECSD_TRY(replay::Player(*recording, after).seek(*to));

    Printer printer(options.source.json);
    Comparer(printer, before.world(), after.world()).compare();
    return printer.finish({});
}

}  // namespace ecsd::inspect
