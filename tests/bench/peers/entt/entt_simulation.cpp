#include "bench/peers/entt/entt_simulation.hpp"

#include <memory_resource>

#include <entt/entity/registry.hpp>

#include "bench/harness/aligned_vector.hpp"
#include "bench/harness/fresh_heap.hpp"

namespace bench {
namespace {

/// EnTT's own handle has room for only a million entities. This one is as quick, having the same
/// size, and gives their versions fewer bits.
enum class EnttEntity : std::uint32_t {};

struct EnttEntityBits {
    using value_type = EnttEntity;
    using entity_type = std::uint32_t;
    using version_type = std::uint8_t;
    static constexpr entity_type entity_mask = 0xFFF'FFFF;
    static constexpr entity_type version_mask = 0xF;
};

}  // namespace
}  // namespace bench

template <>
struct entt::entt_traits<bench::EnttEntity> : entt::basic_entt_traits<bench::EnttEntityBits> {
    static constexpr std::size_t page_size = ENTT_SPARSE_PAGE;
};

namespace bench {
namespace {

class TunedMemory final : public std::pmr::memory_resource {
    void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
        return TunedAllocator<std::byte>::allocate(bytes);
    }
    void do_deallocate(void* block, std::size_t bytes, std::size_t /*alignment*/) override {
        TunedAllocator<std::byte>::deallocate(static_cast<std::byte*>(block), bytes);
    }
    bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }
};

/// EnTT does not compile with `std::pmr::polymorphic_allocator`, which also constructs.
template <class T>
struct PlainAllocator {
    using value_type = T;

    PlainAllocator() = default;
    explicit PlainAllocator(std::pmr::memory_resource* source) : memory(source) {}
    template <class Other>
    PlainAllocator(const PlainAllocator<Other>& other) : memory(other.memory) {}

    T* allocate(std::size_t count) {
        return std::pmr::polymorphic_allocator<T>(memory).allocate(count);
    }
    void deallocate(T* items, std::size_t count) {
        std::pmr::polymorphic_allocator<T>(memory).deallocate(items, count);
    }
    bool operator==(const PlainAllocator&) const = default;

    std::pmr::memory_resource* memory = std::pmr::new_delete_resource();
};

class EnttSimulation final : public Simulation {
public:
    EnttSimulation(std::size_t entities, EnttMemory memory)
        : Simulation(entities),
          has_arena_(memory == EnttMemory::huge_pages),
          arena_(entities * arena_bytes_per_entity, &pages_),
          registry_(has_arena_ ? PlainAllocator<EnttEntity>(&arena_)
                               : PlainAllocator<EnttEntity>()),
          entities_(entities) {}

    std::string name() const override { return has_arena_ ? "EnTT on huge pages" : "EnTT"; }

    // No group exists yet, as it would slow this down.
    Seconds spawn() override {
        const Bodies& bodies = expected();
        freshen_heap();
        return time_of([&] {
            registry_.storage<EnttEntity>().reserve(size());
            registry_.storage<Position>().reserve(size());
            registry_.storage<Velocity>().reserve(size());
            registry_.create(entities_.begin(), entities_.end());
            registry_.insert<Position>(entities_.begin(), entities_.end(),
                                       bodies.positions.begin());
            registry_.insert<Velocity>(entities_.begin(), entities_.end(),
                                       bodies.velocities.begin());
        });
    }

    Seconds find_near() override {
        near_.clear();
        const auto time = time_of([&] {
            registry_.view<const Position>().each([&](EnttEntity entity, const Position& position) {
                if (position.x < near_x) {
                    near_.emplace_back(entt::to_entity(entity), position);
                }
            });
        });
        // A new registry numbers its entities from 0.
        check_near(near_);
        return time;
    }

    void check() override {
        const Bodies& bodies = expected();
        for (std::size_t i = 0; i < size(); ++i) {
            const auto [position, velocity] = registry_.get<Position, Velocity>(entities_[i]);
            check_answer(Body{position, velocity} == bodies[i], "EnTT");
        }
    }

private:
    Seconds step() override {
        const auto group = registry_.group<Position, Velocity>();
        return time_of([&] {
            group.each(
                [](Position& position, const Velocity& velocity) { advance(position, velocity); });
        });
    }

    /// More than a registry needs. What it does not touch costs nothing.
    static constexpr std::size_t arena_bytes_per_entity = 64;

    bool has_arena_;
    TunedMemory pages_;
    std::pmr::monotonic_buffer_resource arena_;
    entt::basic_registry<EnttEntity, PlainAllocator<EnttEntity>> registry_;
    std::vector<EnttEntity> entities_;
    std::vector<std::pair<std::uint32_t, Position>> near_;
};

}  // namespace

const char* entt_version() {
    return ENTT_VERSION;
}

std::unique_ptr<Simulation> start_entt(std::size_t entities, EnttMemory memory) {
    return std::make_unique<EnttSimulation>(entities, memory);
}

}  // namespace bench
