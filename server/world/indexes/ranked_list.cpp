#include "world/indexes/ranked_list.hpp"

#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/invariant.hpp>

namespace ecsd::world {
namespace {

/// The place of the child that has a rank, which then counts from that child's start. With
/// `or_end`, a rank between two children goes to the first.
template <class Child>
std::size_t find_child(std::span<Child> children, std::size_t& rank, bool or_end) noexcept {
    std::size_t place = 0;
    for (; rank >= children[place].count + (or_end ? 1 : 0); ++place) {
        rank -= children[place].count;
    }
    return place;
}

}  // namespace

template <class Item>
struct RankedList::Level {
    static constexpr std::uint32_t capacity = NodeOf<Item>::capacity;
    /// A node with no more items than this is worth moving items to.
    static constexpr std::uint32_t roomy = capacity * 7 / 8;

    RankedList& list;

    Child make() const {
        Child child{.node = std::make_unique<NodeOf<Item>>()};
        list.memory_bytes_ += sizeof(NodeOf<Item>);
        return child;
    }

    static void summarise(Child& child) noexcept {
        const auto items = items_of<Item>(child);
        if constexpr (std::is_same_v<Item, IndexEntry>) {
            child.first = items.empty() ? IndexEntry{} : items.front();
            child.count = items.size();
        } else {
            child.first = items.empty() ? IndexEntry{} : items.front().first;
            child.count = 0;
            for (const Child& below : items) {
                child.count += below.count;
            }
        }
    }

    static void put(Child& child, std::size_t place, Item item) noexcept {
        ++child.node->size;
        const auto tail = items_of<Item>(child).subspan(place);
        std::shift_right(tail.begin(), tail.end(), 1);
        tail.front() = std::move(item);
    }

    static void take(Child& child, std::size_t place) noexcept {
        const auto tail = items_of<Item>(child).subspan(place);
        std::shift_left(tail.begin(), tail.end(), 1);
        tail.back() = {};
        --child.node->size;
    }

    /// Moves items between neighbours, so that the left one has this many.
    static void share(Child& left, Child& right, std::uint32_t left_size) noexcept {
        const auto old_left = items_of<Item>(left);
        const auto old_right = items_of<Item>(right);
        right.node->size += left.node->size - left_size;
        left.node->size = left_size;
        if (left_size < old_left.size()) {
            const auto moved = old_left.subspan(left_size);
            std::ranges::move_backward(old_right, items_of<Item>(right).end());
            std::ranges::move(moved, old_right.data());
        } else {
            const auto moved = old_right.first(left_size - old_left.size());
            std::ranges::move(moved, old_left.data() + old_left.size());
            std::shift_left(old_right.begin(), old_right.end(), std::ssize(moved));
        }
        summarise(left);
        summarise(right);
    }

    /// For a child that is full. A neighbour takes some of its items if it can, or keys that only
    /// ever rise would leave every node half empty.
    void make_room(Child& parent, std::size_t place) const {
        const auto children = items_of<Child>(parent);
        if (place > 0 && children[place - 1].node->size <= roomy) {
            --place;
        } else if (place + 1 == children.size() || children[place + 1].node->size > roomy) {
            Level<Child>::put(parent, place + 1, make());
        }
        Child* const pair = children.data() + place;
        share(pair[0], pair[1], (pair[0].node->size + pair[1].node->size) / 2);
    }

    /// For a child that has lost an item.
    void close_up(Child& parent, std::size_t place) const noexcept {
        const auto children = items_of<Child>(parent);
        const auto can_merge = [&](std::size_t left) {
            return left + 1 < children.size() &&
                   children[left].count + children[left + 1].count <= roomy * most_below() &&
                   children[left].node->size + children[left + 1].node->size <= roomy;
        };
        if (children[place].count > 0) {
            place -= place > 0 && can_merge(place - 1) ? 1 : 0;
            if (!can_merge(place)) {
                return;
            }
            share(children[place], children[place + 1],
                  children[place].node->size + children[place + 1].node->size);
            ++place;
        }
        Level<Child>::take(parent, place);
        list.memory_bytes_ -= sizeof(NodeOf<Item>);
    }

    /// The entries that one item can stand for. It lets `close_up` rule out a merge of leaves from
    /// their summaries, without a cache miss for each.
    static constexpr std::size_t most_below() {
        return std::is_same_v<Item, IndexEntry> ? 1 : SIZE_MAX / capacity;
    }

    /// Nodes that hold the items, with room for a few more in each.
    template <class Source>
    std::vector<Child> gather(std::span<Source> items) const {
        std::vector<Child> nodes;
        while (!items.empty()) {
            Child& node = nodes.emplace_back(make());
            node.node->size =
                static_cast<std::uint32_t>(std::min<std::size_t>(items.size(), roomy));
            std::ranges::move(items.first(node.node->size), items_of<Item>(node).begin());
            summarise(node);
            items = items.subspan(node.node->size);
        }
        return nodes;
    }
};

RankedList::RankedList(std::span<const IndexEntry> entries) {
    auto nodes = Level<IndexEntry>{*this}.gather(entries);
    for (; nodes.size() > 1; ++height_) {
        nodes = Level<Child>{*this}.gather(std::span{nodes});
    }
    if (!nodes.empty()) {
        root_ = std::move(nodes.front());
    }
}

std::span<const IndexEntry> RankedList::from(std::size_t rank) const noexcept {
    invariant(rank < size(), "a rank is within its list");
    const Child* at = &root_;
    for (auto height = height_; height > 0; --height) {
        const auto children = items_of<Child>(*at);
        at = &children[find_child(children, rank, false)];
    }
    return items_of<IndexEntry>(*at).subspan(rank);
}

void RankedList::insert(std::size_t rank, IndexEntry entry) {
    invariant(rank <= size(), "a rank is within its list");
    if (!root_.node) {
        root_ = Level<IndexEntry>{*this}.make();
    }
    if (root_.node->size == (height_ == 0 ? Level<IndexEntry>::capacity : Level<Child>::capacity)) {
        Child below = std::exchange(root_, Level<Child>{*this}.make());
        Level<Child>::put(root_, 0, std::move(below));
        Level<Child>::summarise(root_);
        ++height_;
    }
    insert_below(root_, height_, rank, entry);
}

// Room is made on the way down, so nothing can fail once the entry is in.
void RankedList::insert_below(Child& at, unsigned height, std::size_t rank, IndexEntry entry) {
    if (height == 0) {
        Level<IndexEntry>::put(at, rank, entry);
    } else {
        auto inner_rank = rank;
        const auto place = find_child(items_of<Child>(at), inner_rank, true);
        Child& child = items_of<Child>(at)[place];
        if (height == 1 && child.node->size == Level<IndexEntry>::capacity) {
            Level<IndexEntry>{*this}.make_room(at, place);
            insert_below(at, height, rank, entry);
            return;
        }
        if (height > 1 && child.node->size == Level<Child>::capacity) {
            Level<Child>{*this}.make_room(at, place);
            insert_below(at, height, rank, entry);
            return;
        }
        insert_below(child, height - 1, inner_rank, entry);
    }
    at.first = rank == 0 ? entry : at.first;
    ++at.count;
}

void RankedList::erase(std::size_t rank) noexcept {
    invariant(rank < size(), "a rank is within its list");
    erase_below(root_, height_, rank);
    if (size() == 0) {
        *this = {};
    }
    for (; height_ > 0 && root_.node->size == 1; --height_) {
        Child only = std::move(items_of<Child>(root_).front());
        root_ = std::move(only);
        memory_bytes_ -= sizeof(NodeOf<Child>);
    }
}

void RankedList::erase_below(Child& at, unsigned height, std::size_t rank) noexcept {
    if (height == 0) {
        Level<IndexEntry>::take(at, rank);
        Level<IndexEntry>::summarise(at);
        return;
    }
    const auto place = find_child(items_of<Child>(at), rank, false);
    erase_below(items_of<Child>(at)[place], height - 1, rank);
    if (height == 1) {
        Level<IndexEntry>{*this}.close_up(at, place);
    } else {
        Level<Child>{*this}.close_up(at, place);
    }
    if (--at.count > 0) {
        at.first = items_of<Child>(at).front().first;
    }
}

void RankedList::validate() const {
    if (size() > 0) {
        validate_below(root_, height_);
    }
}

void RankedList::validate_below(const Child& at, unsigned height) {
    invariant(at.node->size > 0, "no node is empty");
    std::size_t count = height == 0 ? at.node->size : 0;
    for (const Child& child : height == 0 ? std::span<Child>{} : items_of<Child>(at)) {
        validate_below(child, height - 1);
        count += child.count;
    }
    const IndexEntry first =
        height == 0 ? items_of<IndexEntry>(at).front() : items_of<Child>(at).front().first;
    invariant(at.count == count && at.first == first, "a node's summary is up to date");
}

}  // namespace ecsd::world
