#include "watch/versions.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::watch {

void Versions::stamp(std::span<const std::uint32_t> slots, Sequence sequence) {
    if (!slots.empty() && sequence != newest_) {
        before_newest_ = std::exchange(newest_, sequence);
        newest_slots_.clear();
        newest_count_ = 0;
    }
    newest_count_ += slots.size();
    if (newest_count_ <= max_listed_slots) {
        newest_slots_.insert(newest_slots_.end(), slots.begin(), slots.end());
    }
    for (const auto slot : slots) {
        const std::size_t index = slot / page_slots;
        if (index / width >= shelves_.size()) [[unlikely]] {
            pages_.resize((index / width + 1) * width);
            shelves_.resize(index / width + 1);
        }
        Page& page = pages_[index];
        if (!page.stamps) [[unlikely]] {
            page.stamps = std::make_unique<Stamps>();
            ++stamped_pages_;
        }
        page.stamps->slots[slot % page_slots] = sequence;
        page.stamps->groups[slot % page_slots / width] = sequence;
        page.newest = sequence;
        shelves_[index / width] = sequence;
    }
}

void Versions::changed_after(Sequence since, std::vector<std::uint32_t>& slots) const {
    if (since >= before_newest_ && since < newest_ && newest_count_ == newest_slots_.size()) {
        const auto first = slots.insert(slots.end(), newest_slots_.begin(), newest_slots_.end());
        std::sort(first, slots.end());
        slots.erase(std::unique(first, slots.end()), slots.end());
        return;
    }
    for (std::size_t index = 0; index < pages_.size(); ++index) {
        if (shelves_[index / width] <= since) {
            index += width - 1;
            continue;
        }
        const Page& page = pages_[index];
        for (std::size_t group = 0; page.newest > since && group < width; ++group) {
            if (page.stamps->groups[group] <= since) {
                continue;
            }
            for (auto slot = group * width; slot < (group + 1) * width; ++slot) {
                if (page.stamps->slots[slot] > since) {
                    slots.push_back(static_cast<std::uint32_t>(index * page_slots + slot));
                }
            }
        }
    }
}

}  // namespace ecsd::watch
