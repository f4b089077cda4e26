#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <new>
#include <type_traits>
#include <utility>

namespace ecsd::detail {

/// Maps 32-bit keys to positions, with memory only near the keys in use.
///
/// It is a radix tree: four levels of 64-way branches above pages of 256 positions. The nodes are
/// small so that a lone key costs about 3 KB wherever it lies.
class PagedIndex {
public:
    static constexpr std::uint32_t absent = UINT32_MAX;

    explicit PagedIndex(std::pmr::memory_resource* resource) noexcept : resource_(resource) {}
    PagedIndex(PagedIndex&& other) noexcept
        : resource_(other.resource_),
          root_(std::exchange(other.root_, nullptr)),
          maybe_empty_(std::exchange(other.maybe_empty_, nullptr)),
          bytes_(std::exchange(other.bytes_, 0)) {}
    PagedIndex& operator=(PagedIndex&& source) noexcept {
        PagedIndex other(std::move(source));
        std::swap(resource_, other.resource_);
        std::swap(root_, other.root_);
        std::swap(maybe_empty_, other.maybe_empty_);
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~PagedIndex() { free_tree(root_); }

    std::pmr::memory_resource* resource() const noexcept { return resource_; }
    std::size_t memory_bytes() const noexcept { return bytes_; }

    std::uint32_t find(std::uint32_t key) const noexcept {
        const Page* page = find_page(root_, key);
        return page != nullptr ? page->positions[key % page_keys] : absent;
    }

    /// Makes room for `key`. Nothing else allocates.
    void reserve(std::uint32_t key) { make_page(root_, key); }

    /// The key must be absent, and have room.
    void insert(std::uint32_t key, std::uint32_t position) noexcept {
        Page& page = *find_page(root_, key);
        page.positions[key % page_keys] = position;
        ++page.used;
    }

    /// The key must be present.
    void update(std::uint32_t key, std::uint32_t position) noexcept {
        find_page(root_, key)->positions[key % page_keys] = position;
    }

    /// The key must be present.
    void erase(std::uint32_t key) noexcept {
        Page& page = *find_page(root_, key);
        page.positions[key % page_keys] = absent;
        if (--page.used == 0) {
            list(page);
        }
    }

    /// Frees all empty pages but one, which saves a key that comes and goes from allocating.
    void shrink_to_fit() noexcept {
        Page* spare = nullptr;
        while (maybe_empty_ != nullptr) {
            Page& page = *std::exchange(maybe_empty_, maybe_empty_->next_listed);
            page.listed = false;
            if (page.used == 0 && spare == nullptr) {
                spare = &page;
            } else if (page.used == 0) {
                free_page(root_, page.some_key);
            }
        }
        if (spare != nullptr) {
            list(*spare);
        }
    }

private:
    static constexpr unsigned page_bits = 8;
    static constexpr unsigned branch_bits = 6;
    static constexpr std::uint32_t page_keys = 1U << page_bits;
    static constexpr std::uint32_t branch_ways = 1U << branch_bits;

    struct Page {
        std::array<std::uint32_t, page_keys> positions;
        Page* next_listed;
        std::uint32_t some_key;  // Leads from the root to this page.
        std::uint16_t used;
        bool listed;
    };

    template <unsigned Shift>
    struct Branch {
        using Child = std::conditional_t<Shift == page_bits, Page, Branch<Shift - branch_bits>>;

        Child*& toward(std::uint32_t key) noexcept {
            return children[(key >> Shift) % branch_ways];
        }

        std::array<Child*, branch_ways> children;
    };

    template <class Node>
    static Page* find_page(Node* node, std::uint32_t key) noexcept {
        if constexpr (std::is_same_v<Node, Page>) {
            return node;
        } else {
            return node != nullptr ? find_page(node->toward(key), key) : nullptr;
        }
    }

    template <class Node>
    void make_page(Node*& node, std::uint32_t key) {
        const bool fresh = node == nullptr;
        if (fresh) {
            node = ::new (resource_->allocate(sizeof(Node), alignof(Node))) Node{};
            bytes_ += sizeof(Node);
        }
        if constexpr (!std::is_same_v<Node, Page>) {
            try {
                make_page(node->toward(key), key);
            } catch (...) {
                if (fresh) {
                    free_node(node);
                }
                throw;
            }
        } else if (fresh) {
            node->positions.fill(absent);
            node->some_key = key;
            list(*node);
        }
    }

    /// Also frees the branches that this leaves bare.
    template <class Node>
    void free_page(Node*& node, std::uint32_t key) noexcept {
        if constexpr (!std::is_same_v<Node, Page>) {
            free_page(node->toward(key), key);
            if (std::any_of(node->children.begin(), node->children.end(),
                            [](const auto* child) { return child != nullptr; })) {
                return;
            }
        }
        free_node(node);
    }

    template <class Node>
    void free_tree(Node*& node) noexcept {
        if (node == nullptr) {
            return;
        }
        if constexpr (!std::is_same_v<Node, Page>) {
            for (auto*& child : node->children) {
                free_tree(child);
            }
        }
        free_node(node);
    }

    template <class Node>
    void free_node(Node*& node) noexcept {
        resource_->deallocate(std::exchange(node, nullptr), sizeof(Node), alignof(Node));
        bytes_ -= sizeof(Node);
    }

    void list(Page& page) noexcept {
        if (!page.listed) {
            page.listed = true;
            page.next_listed = std::exchange(maybe_empty_, &page);
        }
    }

    std::pmr::memory_resource* resource_;
    Branch<32 - branch_bits>* root_ = nullptr;
    Page* maybe_empty_ = nullptr;  // Every empty page is listed, so shrinking needs no search.
    std::size_t bytes_ = 0;
};

}  // namespace ecsd::detail
