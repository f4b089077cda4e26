#include <cstdio>

#include <ecsd/handle_pool.hpp>
#include <ecsd/version.hpp>

static_assert(ECSD_VERSION_MAJOR == 1);

int main() {
    ecsd::HandlePool<int> pool;
    const auto first = pool.insert(1);
    pool.erase(first);
    const auto second = pool.insert(2);
    std::printf("%s %d\n", pool.find(first) == nullptr ? "stale" : "live", *pool.find(second));
}
