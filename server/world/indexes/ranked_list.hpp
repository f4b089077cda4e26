#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace ecsd::world {

/// A key and the slot of the entity that has it, in twelve bytes.
class IndexEntry {
public:
    IndexEntry() = default;
    IndexEntry(std::uint64_t key, std::uint32_t slot) noexcept
        : key_(std::bit_cast<decltype(key_)>(key)), slot_(slot) {}

    std::uint64_t key() const noexcept { return std::bit_cast<std::uint64_t>(key_); }
    std::uint32_t slot() const noexcept { return slot_; }

    friend bool operator==(const IndexEntry&, const IndexEntry&) = default;

private:
    std::array<std::uint32_t, 2> key_;
    std::uint32_t slot_;
};

/// A list of entries in a B+ tree that counts what is below each node. So an entry is found,
/// added or removed by its rank in logarithmic time. Keeping it sorted is up to its user.
///
/// Packaged B-trees give no ranks, and the trees that do take 32 bytes or more beside each entry.
class RankedList {
public:
    RankedList() = default;
    explicit RankedList(std::span<const IndexEntry> entries);

    std::size_t size() const noexcept { return root_.count; }
    std::size_t memory_bytes() const noexcept { return memory_bytes_; }

    /// How many entries pass a test, which must be true of the first ones only. It is only ever
    /// given entries that are in the list.
    template <class Test>
    std::size_t partition_point(Test test) const {
        if (size() == 0) {
            return 0;
        }
        std::size_t rank = 0;
        const Child* at = &root_;
        for (auto height = height_; height > 0; --height) {
            const auto children = items_of<Child>(*at);
            at = &*std::prev(
                std::partition_point(children.begin() + 1, children.end(),
                                     [&](const Child& child) { return test(child.first); }));
            for (const Child* passed = children.data(); passed != at; ++passed) {
                rank += passed->count;
            }
        }
        fetch_leaf(*at);
        const auto entries = items_of<IndexEntry>(*at);
        return rank + (std::ranges::partition_point(entries, test) - entries.begin());
    }

    /// One or more entries, starting with the one of this rank.
    std::span<const IndexEntry> from(std::size_t rank) const noexcept;

    /// If it throws, the list holds what it did before.
    void insert(std::size_t rank, IndexEntry entry);
    /// Never allocates.
    void erase(std::size_t rank) noexcept;

    /// Aborts unless each node's summary agrees with what is below it.
    void validate() const;

private:
    struct Node {
        virtual ~Node() = default;
        std::uint32_t size = 0;
    };

    /// A node, with a summary of all that is below it.
    struct Child {
        IndexEntry first{};
        std::size_t count = 0;
        std::unique_ptr<Node> node{};
    };

    /// A leaf holds entries, and any other node holds children.
    template <class Item>
    struct NodeOf final : Node {
        static constexpr std::uint32_t capacity = sizeof(Item) == sizeof(IndexEntry) ? 64 : 32;
        std::array<Item, capacity> items;
    };

    template <class Item>
    static std::span<Item> items_of(const Child& child) noexcept {
        return {static_cast<NodeOf<Item>&>(*child.node).items.data(), child.node->size};
    }

    /// A search of a leaf would otherwise wait for one cache line after another.
    static void fetch_leaf(const Child& leaf) noexcept {
        constexpr std::size_t cache_line_bytes = 64;
        for (std::size_t at = 0; at < sizeof(NodeOf<IndexEntry>); at += cache_line_bytes) {
            __builtin_prefetch(reinterpret_cast<const std::byte*>(leaf.node.get()) + at);
        }
    }

    /// The steps that leaves and other nodes share.
    template <class Item>
    struct Level;

    void insert_below(Child& at, unsigned height, std::size_t rank, IndexEntry entry);
    void erase_below(Child& at, unsigned height, std::size_t rank) noexcept;
    static void validate_below(const Child& at, unsigned height);

    Child root_;
    /// 0 if the root is a leaf.
    unsigned height_ = 0;
    std::size_t memory_bytes_ = 0;
};

}  // namespace ecsd::world
