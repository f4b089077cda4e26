#include "world/indexes/spatial_index.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "world/world.hpp"

namespace ecsd::world {
namespace {

/// A point of the small tree has to be looked up, and so costs as much as this many of the large.
constexpr std::size_t changed_point_cost = 4;

}  // namespace

SpatialIndex::SpatialIndex(const World& world, ComponentId component, std::vector<Field> axes)
    : world_(world), component_(component), axes_(std::move(axes)) {
    rebuild();
}

void SpatialIndex::rebuild() {
    all_.reset();
    changed_ = {};
    spent_on_changed_ = 0;
    std::vector<CellRun> runs;
    world_.for_each_cells(component_, [&](const CellRun& run) { runs.push_back(run); });
    all_ = PointTree::of(axes_, runs, world_.memory());
}

bool SpatialIndex::depends_on(CellPart part) const noexcept {
    return std::ranges::any_of(axes_, [&](const Field& axis) { return part.overlaps(axis); });
}

void SpatialIndex::forget(std::uint32_t slot) {
    changed_.insert(slot);
    of_changed_.reset();
}

// Once the small trees have cost as much as a large one, it is time for that.
void SpatialIndex::refresh() {
    if (changed_.empty() || of_changed_) {
        return;
    }
    spent_on_changed_ += changed_.size();
    if (spent_on_changed_ * changed_point_cost > all_->size()) {
        rebuild();
        return;
    }
    std::vector<CellRun> runs;
    for (const std::uint32_t& slot : changed_) {
        if (const auto* cell = world_.is_live(slot) ? world_.cell(slot, component_) : nullptr) {
            runs.push_back({{&slot, 1}, cell, 0});
        }
    }
    of_changed_ = PointTree::of(axes_, runs, world_.memory());
}

void SpatialIndex::drop_changed(std::vector<std::uint32_t>& slots) const {
    std::erase_if(slots, [&](std::uint32_t slot) { return changed_.contains(slot); });
}

bool SpatialIndex::find(const Box& box, std::size_t most, std::vector<std::uint32_t>& slots) const {
    if (!all_->find(box, most, slots)) {
        return false;
    }
    if (!of_changed_) {
        return true;
    }
    drop_changed(slots);
    return of_changed_->find(box, most, slots);
}

std::vector<std::uint32_t> SpatialIndex::find_around(const Coordinates& centre,
                                                     std::size_t count) const {
    std::vector<std::uint32_t> slots;
    all_->find_around(centre, count, slots);
    if (of_changed_) {
        drop_changed(slots);
        of_changed_->find_around(centre, count, slots);
    }
    return slots;
}

std::size_t SpatialIndex::find_nearest(const Coordinates& centre, const PointTree::Measure& measure,
                                       Nearest& best) const {
    if (!of_changed_) {
        return all_->find_nearest(centre, measure, best);
    }
    const auto unless_changed = [&](std::uint32_t slot, double along_axes) {
        return changed_.contains(slot) ? NAN : measure(slot, along_axes);
    };
    const auto looks = all_->find_nearest(centre, unless_changed, best);
    return looks + of_changed_->find_nearest(centre, measure, best);
}

std::size_t SpatialIndex::size() const noexcept {
    return world_.count(component_);
}

std::size_t SpatialIndex::memory_bytes() const noexcept {
    return all_->memory_bytes() + changed_.memory_bytes() +
           (of_changed_ ? of_changed_->memory_bytes() : 0);
}

void SpatialIndex::validate() const {
    std::vector<std::uint32_t> slots;
    all_->find({}, SIZE_MAX, slots);
    drop_changed(slots);
    auto unmatched = slots.size();
    for (const Entity owner : world_.owners(component_)) {
        if (changed_.contains(owner.slot) && !of_changed_) {
            continue;
        }
        auto place = coordinates_of(axes_, world_.cell(owner.slot, component_));
        std::ranges::replace_if(place, [](double at) { return std::isnan(at); }, Box::infinity);
        slots.clear();
        (changed_.contains(owner.slot) ? of_changed_ : all_)->find({place, place}, SIZE_MAX, slots);
        invariant(std::ranges::count(slots, owner.slot) == 1, "an index has each entity's place");
        unmatched -= changed_.contains(owner.slot) ? 0 : 1;
    }
    invariant(unmatched == 0, "an index has only the entities that have its component");
}

}  // namespace ecsd::world
