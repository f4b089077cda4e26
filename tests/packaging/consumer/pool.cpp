#include <cstdio>

#include <ecsd/handle_pool.hpp>

int main() {
    ecsd::HandlePool<int> pool;
    const auto first = pool.insert(1);
    pool.erase(first);
    const auto second = pool.insert(2);
    std::printf("%s %d\n", pool.find(first) == nullptr ? "stale" : "live", *pool.find(second));
}
