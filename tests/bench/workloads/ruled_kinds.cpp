#include "bench/workloads/ruled_kinds.hpp"

#include <array>

#include <fmt/format.h>

#include "bench/workloads/components.hpp"

namespace bench {
namespace {

/// So many that no two draws are likely to be equal.
constexpr std::uint64_t key_range = std::uint64_t{1} << 62U;

template <class T>
std::string bytes_of_value(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

RuledKind ruled_integer(const std::string& name, const std::string& component,
                        const std::string& field, const ecsd::Attributes& rule,
                        std::uint64_t range) {
    return {name,
            rule,
            [=](const auto& given) {
                return one_field(component, field, ecsd::FieldType::int64, given);
            },
            range,
            [](const Draw& draw) { return bytes_of_value(draw.number); },
            fmt::format("{}.{} == $v", component, field),
            [](const Draw& draw) { return ecsd::Parameter("v", draw.number); },
            fmt::format("{}.{} += 1", component, field)};
}

std::string email_of(const Draw& draw) {
    return fmt::format("{:x}@example.com", draw.number);
}

/// In a cube of 16 km.
template <class Number>
std::array<Number, 3> place_of(const Draw& draw) {
    const auto part = [&](unsigned shift) {
        return static_cast<Number>(draw.number >> shift & 0xFFFFFU) / 64;
    };
    return {part(0), part(20), part(40)};
}

template <class Number>
RuledKind ruled_place(const std::string& numbers, ecsd::FieldType type, const std::string& axes) {
    return {fmt::format("spatial {} in {}", axes, numbers),
            {{"ecsd_spatial", axes}},
            [=](const auto& given) {
                return ecsd::Component{
                    .name = "Place",
                    .kind = ecsd::ComponentKind::value,
                    .layout = ecsd::make_struct("Place", {{"x", type}, {"y", type}, {"z", type}}),
                    .attributes = given};
            },
            key_range,
            [](const Draw& draw) { return bytes_of_value(place_of<Number>(draw)); },
            "distance(Place, $v) < 1",
            [](const Draw& draw) { return ecsd::Parameter("v", place_of<Number>(draw)); }};
}

}  // namespace

RuledKind integer_index() {
    return ruled_integer("integer index", "Score", "xp", {{"ecsd_index", ""}}, 1'000'000'000);
}

RuledKind integer_key() {
    return ruled_integer("integer key", "Account", "id", {{"ecsd_unique", ""}}, key_range);
}

RuledKind least_value() {
    return ruled_integer("bound", "Wallet", "gold", {{"ecsd_min", "0"}}, 20'000);
}

RuledKind email_key() {
    return {
        "e-mail key",
        {{"ecsd_unique", ""}},
        [](const auto& given) {
            return ecsd::Component{
                .name = "Email",
                .kind = ecsd::ComponentKind::text,
                .element = {.name = "text", .type = ecsd::FieldType::uint8, .attributes = given}};
        },
        key_range,
        email_of,
        "Email == $v",
        [](const Draw& draw) { return ecsd::Parameter("v", email_of(draw)); }};
}

RuledKind parent_relation() {
    return {"relation",
            {{"ecsd_relation", "despawn"}},
            [](const auto& given) {
                return one_field("Inside", "parent", ecsd::FieldType::handle, given);
            },
            key_range,
            [](const Draw& draw) { return bytes_of_value(draw.owner); },
            "Inside.parent == $v",
            [](const Draw& draw) { return ecsd::Parameter("v", draw.owner); }};
}

RuledKind spatial_floats(const std::string& axes) {
    return ruled_place<float>("floats", ecsd::FieldType::float32, axes);
}

RuledKind spatial_doubles(const std::string& axes) {
    return ruled_place<double>("doubles", ecsd::FieldType::float64, axes);
}

}  // namespace bench
