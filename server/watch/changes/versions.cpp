#include "watch/changes/versions.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::watch {

void Versions::begin(Sequence sequence) noexcept {
    if (sequence != newest_) {
        before_newest_ = std::exchange(newest_, sequence);
        newest_slots_.clear();
        newest_count_ = 0;
    }
}

Versions::Page& Versions::add_page(std::size_t index) {
    if (index / width >= shelves_.size()) {
        pages_.resize((index / width + 1) * width);
        shelves_.resize(index / width + 1);
    }
    Page& page = pages_[index];
    page.stamps = std::make_unique<Stamps>();
    ++stamped_pages_;
    return page;
}

void Versions::stamp(std::span<const std::uint32_t> slots, Sequence sequence) {
    if (slots.empty()) {
        return;
    }
    begin(sequence);
    newest_count_ += slots.size();
    if (newest_count_ <= max_listed_slots) {
        newest_slots_.insert(newest_slots_.end(), slots.begin(), slots.end());
    }
    constexpr std::size_t fetched_ahead = 16;
    for (std::size_t i = 0; i < slots.size(); ++i) {
        if (const std::size_t later = slots[std::min(i + fetched_ahead, slots.size() - 1)];
            later / page_slots < pages_.size() && pages_[later / page_slots].stamps) {
            Stamps& stamps = *pages_[later / page_slots].stamps;
            __builtin_prefetch(&stamps.slots[later % page_slots], 1);
            __builtin_prefetch(&stamps.groups[later % page_slots / width], 1);
        }
        const std::size_t index = slots[i] / page_slots;
        const std::size_t place = slots[i] % page_slots;
        Page& page =
            index < pages_.size() && pages_[index].stamps ? pages_[index] : add_page(index);
        page.stamps->slots[place] = page.stamps->groups[place / width] = sequence;
        page.newest = shelves_[index / width] = sequence;
    }
}

void Versions::stamp_all_holders(Sequence sequence) noexcept {
    begin(sequence);
    of_all_holders_ = sequence;
}

bool Versions::changed_after(Sequence since, std::size_t most,
                             std::vector<std::uint32_t>& slots) const {
    if (of_all_holders_ > since) {
        return false;
    }
    if (since >= before_newest_ && since < newest_ && newest_count_ == newest_slots_.size()) {
        const auto first = slots.insert(slots.end(), newest_slots_.begin(), newest_slots_.end());
        std::sort(first, slots.end());
        slots.erase(std::unique(first, slots.end()), slots.end());
        return slots.size() <= most;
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
            if (slots.size() > most) {
                return false;
            }
        }
    }
    return true;
}

}  // namespace ecsd::watch
