#include "bench/peers/entt/entt_simulation.hpp"

#include <entt/entity/registry.hpp>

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

class EnttSimulation final : public Simulation {
public:
    explicit EnttSimulation(std::size_t entities) : Simulation(entities), entities_(entities) {}

    std::string name() const override { return "EnTT"; }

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

    entt::basic_registry<EnttEntity> registry_;
    std::vector<EnttEntity> entities_;
    std::vector<std::pair<std::uint32_t, Position>> near_;
};

}  // namespace

const char* entt_version() {
    return ENTT_VERSION;
}

std::unique_ptr<Simulation> start_entt(std::size_t entities) {
    return std::make_unique<EnttSimulation>(entities);
}

}  // namespace bench
