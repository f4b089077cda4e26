#pragma once

#include <cstddef>
#include <functional>
#include <memory_resource>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include "support/allocations.hpp"
#include "support/catch.hpp"

namespace ecsd::test {

/// Runs `action` in a child process. If that aborts, gives what it printed, and otherwise nothing.
std::string abort_message(const std::function<void()>& action);

template <class Action>
std::size_t allocations_in(Action action) {
    const std::size_t before = allocation_count();
    action();
    return allocation_count() - before;
}

/// Fails each allocation of `change` in turn, on a new `make()`, and checks that `contents` stay
/// as they were and that the change can then be made.
template <class Make, class Change, class Contents>
void check_strong_guarantee(Make make, Change change, Contents contents) {
    auto changed = make();
    change(changed);
    for (std::size_t allowed = 0;; ++allowed) {
        auto container = make();
        try {
            const FailingAllocation failing(allowed);
            change(container);
        } catch (const std::bad_alloc&) {
            REQUIRE(contents(container) == contents(make()));
            change(container);
            REQUIRE(contents(container) == contents(changed));
            continue;
        }
        REQUIRE(allowed > 0);
        return;
    }
}

/// Checks copying, moving and self-assignment. `change` must alter the contents, and work on a
/// container that was moved from.
template <class Make, class Change, class Contents>
void check_value_semantics(Make make, Change change, Contents contents) {
    using Container = decltype(make());
    static_assert(std::is_nothrow_move_constructible_v<Container>);
    static_assert(std::is_nothrow_move_assignable_v<Container>);

    // GCC would take an `operator=(Container) noexcept` at its word here, and terminate on failure.
    struct Owner {
        Container member;
    };
    static_assert(!std::is_nothrow_copy_assignable_v<Owner>);

    Container original = make();
    const auto before = contents(original);
    Container copy = original;
    REQUIRE(contents(copy) == before);
    change(copy);
    REQUIRE(contents(copy) != before);
    REQUIRE(contents(original) == before);

    const Container source = copy;
    check_strong_guarantee(make, [&](Container& target) { target = source; }, contents);

    Container& alias = original;
    original = alias;
    original = std::move(alias);
    REQUIRE(contents(original) == before);

    REQUIRE(allocations_in([&] { copy = std::move(original); }) == 0);
    REQUIRE(contents(copy) == before);
    REQUIRE(original.empty());  // NOLINT(bugprone-use-after-move): the promise under test.
    change(original);
    REQUIRE(contents(copy) == before);
}

class CountingResource final : public std::pmr::memory_resource {
public:
    std::size_t bytes() const { return bytes_; }

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        void* memory = std::pmr::new_delete_resource()->allocate(bytes, alignment);
        bytes_ += bytes;
        return memory;
    }
    void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
        bytes_ -= bytes;
        std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
    }
    bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }

    std::size_t bytes_ = 0;
};

}  // namespace ecsd::test
