#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <ecsd/chunked_array.hpp>
#include <ecsd/detail/layered_bitmap.hpp>
#include <ecsd/detail/raw_storage.hpp>
#include <ecsd/handle.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd {

/// Owns values and names each with a handle that is never issued again.
///
/// References stay valid until their value is erased. An insert takes the lowest free slot, so
/// the next handle depends only on the slots' generations, not on the order of earlier erasures.
/// A slot that has issued `last_generation` is retired.
template <class T, class Tag = T>
class HandlePool {
public:
    static constexpr std::uint32_t last_generation = 0xFFFF'FFFD;

    /// `value.data()` points at a value only while the generation is odd.
    struct Slot {
        std::uint32_t generation;
        detail::RawInline<T> value;
    };

    HandlePool() noexcept = default;

    /// Slots come from `resource`, which must outlive the pool and its copies.
    explicit HandlePool(std::pmr::memory_resource* resource) noexcept : slots_(resource) {}

    HandlePool(const HandlePool& other)
        requires std::is_copy_constructible_v<T>
        : HandlePool(other.slots_.resource()) {
        free_ = other.free_;
        for (const Slot& source : other.slots_) {
            Slot& copy = slots_.emplace_back();
            if (is_live(source.generation)) {
                std::construct_at(copy.value.data(), *source.value.data());
            }
            copy.generation = source.generation;
        }
        size_ = other.size_;
    }

    HandlePool(HandlePool&& other) noexcept
        : slots_(std::move(other.slots_)),
          free_(std::move(other.free_)),
          size_(std::exchange(other.size_, 0)) {}

    HandlePool& operator=(const HandlePool& other)
        requires std::is_copy_constructible_v<T>
    {
        *this = HandlePool(other);
        return *this;
    }

    HandlePool& operator=(HandlePool&& source) noexcept {
        HandlePool other(std::move(source));
        std::swap(slots_, other.slots_);
        std::swap(free_, other.free_);
        std::swap(size_, other.size_);
        return *this;
    }

    ~HandlePool() {
        if constexpr (!std::is_trivially_destructible_v<T>) {
            clear();
        }
    }

    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    std::size_t memory_bytes() const noexcept {
        return slots_.memory_bytes() + free_.memory_bytes();
    }

    /// Live, free and retired slots together.
    std::uint32_t slot_count() const noexcept { return static_cast<std::uint32_t>(slots_.size()); }

    /// Null unless the handle is live. Any bits are safe to pass.
    const T* find(Handle<Tag> handle) const noexcept {
        if (handle.slot >= slots_.size() || !is_live(handle.generation)) {
            return nullptr;
        }
        const Slot& slot = slots_[handle.slot];
        return slot.generation == handle.generation ? slot.value.data() : nullptr;
    }
    T* find(Handle<Tag> handle) noexcept {
        return const_cast<T*>(std::as_const(*this).find(handle));
    }
    bool contains(Handle<Tag> handle) const noexcept { return find(handle) != nullptr; }

    /// Unchecked: the slot must be live.
    T& at_slot(std::uint32_t slot) noexcept { return *slots_[slot].value.data(); }
    const T& at_slot(std::uint32_t slot) const noexcept { return *slots_[slot].value.data(); }
    Handle<Tag> handle_at(std::uint32_t slot) const noexcept {
        return {slot, slots_[slot].generation};
    }

    /// Odd if the slot is live, and zero if it was never used or is out of range.
    std::uint32_t generation(std::uint32_t slot) const noexcept {
        return slot < slots_.size() ? slots_[slot].generation : 0;
    }

    /// For sweeps: the slots from this one to the end of its chunk. Empty if it is out of range.
    std::span<const Slot> slots_from(std::uint32_t slot) const noexcept {
        const auto per_chunk = slots_.chunk_size();
        return slot < slots_.size() ? slots_.chunk(slot / per_chunk).subspan(slot % per_chunk)
                                    : std::span<const Slot>{};
    }

    /// Calls `visit(handle, value)` in slot order. It may erase any value.
    template <class Visit>
    void for_each(Visit visit) {
        visit_live(*this, visit);
    }
    template <class Visit>
    void for_each(Visit visit) const {
        visit_live(*this, visit);
    }

    Handle<Tag> insert(T value) { return emplace(std::move(value)); }

    template <class... Args>
    Handle<Tag> emplace(Args&&... args) {
        Handle<Tag> handle;
        peek({&handle, 1});
        occupy(handle, std::forward<Args>(args)...);
        return handle;
    }

    /// Fills `out` with the handles that the next inserts would return.
    void peek(std::span<Handle<Tag>> out) const {
        std::size_t filled = 0;
        for (std::size_t from = 0; filled < out.size(); ++filled) {
            const std::size_t slot = free_.next(from);
            if (slot == detail::LayeredBitmap::none) {
                break;
            }
            out[filled] = {static_cast<std::uint32_t>(slot), slots_[slot].generation + 1};
            from = slot + 1;
        }
        require_room(slots_.size() + (out.size() - filled));
        for (std::uint32_t slot = slot_count(); filled < out.size(); ++filled) {
            out[filled] = {slot++, 1};
        }
    }

    /// Makes exactly this handle live. Its slot must be free or beyond the end, and its generation
    /// odd and above the slot's. Slots that it skips become free, at generation zero.
    void insert_at(Handle<Tag> handle, T value) {
        const std::uint32_t current = generation(handle.slot);
        invariant(!is_live(current), "insert_at is given a free slot");
        invariant(is_live(handle.generation) && handle.generation > current &&
                      handle.generation <= last_generation,
                  "insert_at is given a generation that the slot can still issue");
        occupy(handle, std::move(value));
    }

    /// The same for each handle in turn, with copies of one value. New slots that come in order
    /// take a fraction of the time.
    void insert_at(std::span<const Handle<Tag>> handles, const T& value)
        requires std::is_trivially_copyable_v<T>
    {
        while (!handles.empty()) {
            insert_at(handles.front(), value);
            handles = handles.subspan(1);
            handles = handles.subspan(append(handles, value));
        }
    }

    /// False, with no change, unless the handle is live.
    bool erase(Handle<Tag> handle) noexcept {
        if (!contains(handle)) {
            return false;
        }
        vacate(handle.slot, handle.generation + 1);
        return true;
    }

    /// Erases every value. Generations remain, so old handles stay stale.
    void clear() noexcept {
        for_each([this](Handle<Tag> handle, T&) { vacate(handle.slot, handle.generation + 1); });
    }

    /// Takes back a live handle, which will be issued again: nobody may have kept it.
    void undo_insert(Handle<Tag> handle) noexcept { undo_insert(handle, handle.generation - 1); }

    /// For an `insert_at` that passed over generations: `previous` is what the slot had before.
    void undo_insert(Handle<Tag> handle, std::uint32_t previous) noexcept {
        invariant(contains(handle) && !is_live(previous) && previous < handle.generation,
                  "undo_insert is given a live handle, and a free generation below it");
        vacate(handle.slot, previous);
        while (!slots_.empty() && slots_.back().generation == 0) {
            slots_.pop_back();
            free_.reset(slots_.size());
        }
    }

    /// Makes an erased handle live again. Later inserts into its slot must be undone first.
    void undo_erase(Handle<Tag> handle, T value) noexcept {
        const std::uint32_t current = generation(handle.slot);
        invariant(is_live(handle.generation) && !is_live(current) && current > handle.generation,
                  "undo_erase is given an erased handle whose slot is free");
        occupy(handle, std::move(value));
    }

    void reserve(std::size_t slots) {
        require_room(slots);
        slots_.reserve(slots);
        free_.reserve(slots_.capacity());
    }

    /// Frees chunks beyond `slot_count()`. Free slots stay: they remember their generations.
    void shrink_to_fit() noexcept {
        slots_.shrink_to_fit();
        if (slots_.empty()) {
            free_ = {};
        }
    }

private:
    static constexpr bool is_live(std::uint32_t generation) noexcept { return generation % 2 != 0; }

    static void require_room(std::size_t slots) {
        if (slots > UINT32_MAX) [[unlikely]] {
            throw std::length_error("a HandlePool has at most 2^32 - 1 slots");
        }
    }

    template <class Self, class Visit>
    static void visit_live(Self& self, Visit& visit) {
        for (std::uint32_t slot = 0; slot < self.slot_count(); ++slot) {
            if (is_live(self.slots_[slot].generation)) {
                visit(self.handle_at(slot), self.at_slot(slot));
            }
        }
    }

    template <class... Args>
    void occupy(Handle<Tag> handle, Args&&... args) {
        const std::size_t old_count = slots_.size();
        const std::size_t new_count = std::size_t{handle.slot} + 1;
        if (new_count > old_count) {
            require_room(new_count);
            slots_.reserve(new_count);
            free_.reserve(slots_.capacity());
        }
        Slot& slot = slots_[handle.slot];
        std::construct_at(slot.value.data(), std::forward<Args>(args)...);
        slot.generation = handle.generation;
        ++size_;
        if (new_count <= old_count) {
            free_.reset(handle.slot);
            return;
        }
        slots_.resize_for_overwrite(new_count);
        for (std::size_t skipped = old_count; skipped < handle.slot; ++skipped) {
            slots_[skipped].generation = 0;
            free_.set(skipped);
        }
    }

    /// Takes the first handles that are for the next slots of the last chunk, and counts them.
    std::size_t append(std::span<const Handle<Tag>> handles, const T& value) noexcept {
        const std::size_t first = slots_.size();
        const std::size_t per_chunk = slots_.chunk_size();
        const auto end = std::min<std::size_t>(
            {(first + per_chunk - 1) / per_chunk * per_chunk, first + handles.size(), UINT32_MAX});
        Slot* const last = &slots_.back();
        std::size_t count = 0;
        for (; first + count < end; ++count) {
            const auto [slot, issued] = handles[count];
            if (slot != first + count || !is_live(issued) || issued > last_generation) {
                break;
            }
            last[count + 1].generation = issued;
            std::construct_at(last[count + 1].value.data(), value);
        }
        slots_.resize_for_overwrite(first + count);
        size_ += count;
        return count;
    }

    void vacate(std::uint32_t index, std::uint32_t next_generation) noexcept {
        Slot& slot = slots_[index];
        slot.generation = next_generation;
        std::destroy_at(slot.value.data());
        --size_;
        if (next_generation < last_generation) {
            free_.set(index);
        }
    }

    ChunkedArray<Slot> slots_;
    detail::LayeredBitmap free_;  // Slots below `slot_count()` that are neither live nor retired.
    std::size_t size_ = 0;
};

}  // namespace ecsd
