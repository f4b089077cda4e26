#include "replication/forked_hash.hpp"

#include <cerrno>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include <sys/mman.h>

#include "world/state_hash.hpp"

namespace ecsd::replication {

void fork_hash(const journal::Environment& environment, const commands::Store& store,
               std::function<void(const std::optional<std::string>& hash)> done) {
    constexpr std::size_t digits = 32;
    // The child may come to hold a copy of the world.
    void* const page = store.memory().is_strained() ? MAP_FAILED
                                                    : mmap(nullptr, digits, PROT_READ | PROT_WRITE,
                                                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) {
        done(std::nullopt);
        return;
    }
    const std::shared_ptr<char> shared(static_cast<char*>(page),
                                       [](char* text) { munmap(text, digits); });
    const auto work = [&] {
        try {
            world::state_hash(store.world()).copy(shared.get(), digits);
            return 0;
        } catch (const std::bad_alloc&) {
            return ENOMEM;
        }
    };
    environment.scheduler.fork(
        environment.disk, work, [shared, done = std::move(done)](std::optional<int> status) {
            done(status == 0 ? std::optional{std::string(shared.get(), digits)} : std::nullopt);
        });
}

}  // namespace ecsd::replication
