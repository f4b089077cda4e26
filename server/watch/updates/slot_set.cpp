#include "watch/updates/slot_set.hpp"

#include <utility>

namespace ecsd::watch {

void SlotSet::mark_in(BitSet& marks) const {
    marks |= bits_;
    for (const auto slot : list_) {
        marks.set(slot);
    }
}

void SlotSet::insert(std::span<const Entity> entities) {
    if (entities.empty()) {
        return;
    }
    if (bit_count_ == 0 && list_.size() + entities.size() <= most_listed) {
        std::vector<std::uint32_t> added(entities.size());
        std::ranges::transform(entities, added.begin(), &Entity::slot);
        std::ranges::sort(added);
        std::vector<std::uint32_t> all(list_.size() + added.size());
        std::ranges::merge(list_, added, all.begin());
        list_ = std::move(all);
        return;
    }
    for (const auto slot : std::exchange(list_, {})) {
        bits_.set(slot);
        ++bit_count_;
    }
    for (const Entity entity : entities) {
        bits_.set(entity.slot);
    }
    bit_count_ += entities.size();
}

void SlotSet::erase(std::uint32_t slot) noexcept {
    if (bits_.test(slot)) {
        bits_.reset(slot);
        --bit_count_;
    } else if (const auto found = std::ranges::lower_bound(list_, slot);
               found != list_.end() && *found == slot) {
        list_.erase(found);
    }
}

void SlotSet::tighten() {
    if (bit_count_ <= most_listed / 2 && bits_.memory_bytes() > 0) {
        list_.reserve(size());
        std::exchange(bits_, {}).for_each(
            [&](std::size_t slot) { list_.push_back(static_cast<std::uint32_t>(slot)); });
        bit_count_ = 0;
    }
}

}  // namespace ecsd::watch
