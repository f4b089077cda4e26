#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <ecsd/position.hpp>

namespace ecsd::watch {

/// Changes are stamped with their sequence numbers, spaced out to leave room for the samples that a
/// replica takes in between two of them.
constexpr Sequence stamp_of(Sequence change) noexcept {
    return Sequence{number(change) << 4U};
}

/// When one thing last changed for each slot, and for each chunk of slots, at three sizes.
///
/// A writer stamps a slot once, however many watches there are and however far behind. A watch
/// finds what changed since its own last update by looking only into newer chunks.
class Versions {
public:
    Sequence newest() const noexcept { return newest_; }

    /// `sequence` is at least every earlier one.
    void stamp(std::span<const std::uint32_t> slots, Sequence sequence);

    /// The same for every entity that has the component, in constant time.
    void stamp_all_holders(Sequence sequence) noexcept;
    Sequence of_all_holders() const noexcept { return of_all_holders_; }

    /// It leaves out `stamp_all_holders`.
    Sequence of(std::uint32_t slot) const noexcept {
        const auto page = slot / page_slots;
        return page < pages_.size() && pages_[page].stamps
                   ? pages_[page].stamps->slots[slot % page_slots]
                   : Sequence{};
    }

    /// Appends the slots that changed after `since`, in ascending order. False if that would make
    /// more than `most`, or all holders have changed.
    bool changed_after(Sequence since, std::size_t most, std::vector<std::uint32_t>& slots) const;

    std::size_t memory_bytes() const noexcept {
        return stamped_pages_ * sizeof(Stamps) + pages_.capacity() * sizeof(Page);
    }

private:
    /// The slots in a group, the groups in a page and the pages on a shelf.
    static constexpr std::size_t width = 32;
    static constexpr std::size_t page_slots = width * width;

    struct Stamps {
        std::array<Sequence, width> groups{};
        std::array<Sequence, page_slots> slots{};
    };

    struct Page {
        Sequence newest{};
        /// Null until one of its slots changes.
        std::unique_ptr<Stamps> stamps;
    };

    static constexpr std::size_t max_listed_slots = 256;

    void begin(Sequence sequence) noexcept;
    Page& add_page(std::size_t index);

    Sequence newest_{};
    /// The slots of the newest change, if they are few, which is all that a watch that has seen the
    /// one before it needs. They may repeat.
    std::vector<std::uint32_t> newest_slots_;
    std::size_t newest_count_ = 0;
    Sequence before_newest_{};
    Sequence of_all_holders_{};
    std::vector<Sequence> shelves_;
    std::vector<Page> pages_;
    std::size_t stamped_pages_ = 0;
};

}  // namespace ecsd::watch
