#pragma once

#include <cstddef>

namespace ecsd::test {

/// How often this thread has called `operator new`.
std::size_t allocation_count();

/// While it lives, `operator new` succeeds `allowed` more times on this thread and then throws
/// `std::bad_alloc` once.
class FailingAllocation {
public:
    explicit FailingAllocation(std::size_t allowed);
    FailingAllocation(const FailingAllocation&) = delete;
    FailingAllocation& operator=(const FailingAllocation&) = delete;
    ~FailingAllocation();

    bool failed() const;

private:
    std::size_t failing_call_;
};

}  // namespace ecsd::test
