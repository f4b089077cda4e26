#include "bench/ecsd_drivers/ecsd_trails.hpp"

#include <algorithm>
#include <span>

#include "bench/ecsd_drivers/ecsd_world.hpp"

namespace bench {

struct Trail {};

EcsdTrails::EcsdTrails(const TrailKind& kind, std::size_t entities)
    : name_(kind.name),
      model_(entities),
      client_(ecsd::connect({.address = daemon_.address(), .name = "bench"}).value()) {
    const ecsd::Component trail{.name = "bench.Trail",
                                .kind = ecsd::ComponentKind::collection,
                                .element = {.name = "points",
                                            .type = ecsd::FieldType::structure,
                                            .structure = float_component("bench.Position").layout},
                                .collection = kind.collection,
                                .capacity = kind.has_capacity ? TrailModel::length : 0};
    client_.define({trail}).value();
    const auto empty = ecsd::Column::elements(ecsd::type<Trail>, std::span<const Position>{});
    entities_ = client_.spawn(entities, empty).value();
}

Seconds EcsdTrails::push() {
    const auto points = model_.push();
    return time_of([&] {
        client_.push_each(entities_, ecsd::type<Trail>, points, {.keep = TrailModel::length})
            .value();
    });
}

Seconds EcsdTrails::read_all() {
    using Points = ecsd::Elements<Trail, Position>;
    ecsd::Rows<Points> rows;
    const auto time = time_of([&] { rows = client_.query<Points>().value(); });
    std::vector<bool> seen(model_.size());
    for (const auto [entity, points] : rows) {
        check_answer(!points.empty(), name_);
        const auto index = Model::index_of(points.front());
        check_answer(index < seen.size() && entity == entities_[index] &&
                         std::ranges::equal(points, model_[index]),
                     name_);
        seen[index] = true;
    }
    check_answer(rows.size() == seen.size() && std::ranges::count(seen, false) == 0, name_);
    return time;
}

double EcsdTrails::bytes_per_entity() {
    return static_cast<double>(client_.stats().value().world_bytes) /
           static_cast<double>(model_.size());
}

}  // namespace bench
