#include "bench/ecsd_drivers/ecsd_world.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

namespace bench {
namespace {

ecsd::Component tag_component(const std::string& name) {
    return {.name = name, .kind = ecsd::ComponentKind::tag};
}

/// One for each bit of a table's number.
std::vector<ecsd::Component> table_tags(std::size_t tables) {
    std::vector<ecsd::Component> tags(std::bit_width(tables - 1));
    for (std::size_t bit = 0; bit < tags.size(); ++bit) {
        tags[bit] = tag_component(fmt::format("bench.Bit{}", bit));
    }
    return tags;
}

}  // namespace

ecsd::Component float_component(const std::string& name, const std::vector<std::string>& fields) {
    std::vector<ecsd::Field> floats;
    floats.reserve(fields.size());
    for (const auto& field : fields) {
        floats.push_back({field, ecsd::FieldType::float32});
    }
    return {.name = name,
            .kind = ecsd::ComponentKind::value,
            .layout = ecsd::make_struct(name, floats)};
}

EcsdWorld::EcsdWorld(const Cores& cores, Durability durability, const ecsd::Attributes& of_position,
                     std::vector<std::string> flags)
    : cores_(cores), flags_(std::move(flags)) {
    if (durability == Durability::synced) {
        flags_.insert(flags_.end(), {"--data", data_directory()});
    }
    start();
    auto position = float_component("bench.Position");
    position.attributes = of_position;
    client_->define({position, float_component("bench.Velocity"), tag_component("bench.Static")})
        .value();
    // The client checks its types on their first use, which is not to be timed.
    client_->query<Position, Velocity>().value();
}

ecsd::Client EcsdWorld::connect() const {
    return ecsd::connect({.address = address(), .name = "bench"}).value();
}

Seconds EcsdWorld::spawn(std::span<const Position> positions, std::span<const Velocity> velocities,
                         std::size_t tables) {
    const auto tags = table_tags(tables);
    if (!tags.empty()) {
        client_->define(tags).value();
    }
    Seconds time{};
    for (std::size_t table = 0; table < tables; ++table) {
        const auto first = entities_.size();
        const auto count = positions.size() * (table + 1) / tables - first;
        std::vector<ecsd::Column> columns{positions.subspan(first, count),
                                          velocities.subspan(first, count)};
        for (std::size_t bit = 0; bit < tags.size(); ++bit) {
            if ((table >> bit & 1U) != 0) {
                columns.push_back(ecsd::Column::tag(tags[bit].name));
            }
        }
        std::vector<ecsd::Entity> spawned;
        time += time_of([&] { spawned = client_->spawn(count, columns).value(); });
        entities_.insert(entities_.end(), spawned.begin(), spawned.end());
    }
    index_by_slot_.resize(std::ranges::max(entities_, {}, &ecsd::Entity::slot).slot + 1);
    for (std::uint32_t index = 0; index < entities_.size(); ++index) {
        index_by_slot_[entities_[index].slot] = index;
    }
    return time;
}

std::uint32_t EcsdWorld::index_of(ecsd::Entity entity) const {
    check_answer(
        entity.slot < index_by_slot_.size() && entities_[index_by_slot_[entity.slot]] == entity,
        "ecsd");
    return index_by_slot_[entity.slot];
}

std::vector<std::uint32_t> EcsdWorld::indexes_of(const ecsd::RawRows& rows) const {
    std::vector<std::uint32_t> indexes;
    indexes.reserve(rows.count);
    for (const auto& chunk : rows.chunks) {
        for (const auto entity : chunk.entities) {
            indexes.push_back(index_of(entity));
        }
    }
    return indexes;
}

Seconds EcsdWorld::restart() {
    client_.reset();
    daemon_.reset();
    return start();
}

Seconds EcsdWorld::start() {
    pin_to(cores_.servers);
    const auto time = time_of([&] { daemon_.emplace(flags_); });
    pin_to(cores_.client);
    client_ = connect();
    return time;
}

}  // namespace bench
