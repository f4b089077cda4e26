#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "base/raw_bytes.hpp"
#include "support/model/model_components.hpp"
#include "support/model/model_rules.hpp"
#include "support/model/random/choices.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

template <class T>
T number(test::Random& random) {
    using Limits = std::numeric_limits<T>;
    if (!random.one_in(4)) {
        return static_cast<T>(random.below(8) - 2);
    }
    if constexpr (std::is_floating_point_v<T>) {
        return random.pick(std::array<T, 6>{T(0.1), T(2.5), T(-0.0), Limits::infinity(),
                                            -Limits::infinity(), Limits::quiet_NaN()});
    }
    return random.pick(std::array<T, 3>{Limits::lowest(), Limits::max(), T(Limits::max() - 1)});
}

}  // namespace

Column Choices::column(Ref which, std::size_t count, bool must_be_uniform) {
    Column result{.component = which};
    const Component& component = component_of(which);
    const bool has_key = std::ranges::any_of(rules_in(component, 0), &FieldRule::is_unique);
    result.uniform = (must_be_uniform && !blunder()) || random.one_in(has_key ? 30 : 4);
    if (!component.is_variable()) {
        Field field{.type = FieldType::structure, .structure = component.layout};
        if (component.layout && random.one_in(4)) {
            field = random.pick(parts_of(component));
            result.field = blunder() ? "missing" : field.name;
        }
        result.data = values(field, result.uniform ? 1 : count);
        spoil(field, result.data);
    } else if (result.uniform) {
        result.data = variable_value(component);
    } else {
        // Many draws would nearly always hold a blunder, so a long column repeats a few.
        std::vector<Bytes> all(count);
        for (std::size_t i = 0; i < count; ++i) {
            all[i] = i < 5 || has_key ? variable_value(component) : all[random.below(5U)];
        }
        result = column_of(which, all);
        result.offsets.back() += blunder() ? 1 : 0;
    }
    result.capacities = capacities(component, must_be_uniform ? 1 : count);
    return result;
}

Column Choices::element_column(Ref which, std::size_t count, bool must_be_uniform) {
    Column result{.component = which};
    result.uniform = (must_be_uniform && !blunder()) || random.one_in(3);
    result.data = values(component_of(which).element, result.uniform ? 1 : count);
    spoil(component_of(which).element, result.data);
    return result;
}

Bytes Choices::variable_value(const Component& component) {
    if (component.kind == ComponentKind::text) {
        if (component.element.attributes.contains("ecsd_unique") && !random.one_in(8)) {
            return utf8(random.one_in(4) ? "" : "a long address " + std::to_string(new_key()));
        }
        return utf8(blunder() ? "caf\xC3" : any_text());
    }
    if (component.kind == ComponentKind::document) {
        return blunder() ? Bytes(12, 0xFF) : random.one_in(5) ? Bytes{} : any_document();
    }
    auto bound = component.capacity + 4;
    if (component.is(CollectionKind::fixed_list)) {
        bound = component.capacity + (random.one_in(8) ? 3 : 1);
    } else if (random.one_in(12)) {
        bound = random.one_in(6) ? 2000 / component.element.size() : 20;
    }
    auto data = values(component.element, random.below(bound));
    spoil(component.element, data);
    return data;
}

std::vector<std::uint32_t> Choices::capacities(const Component& component, std::size_t count) {
    if (component.is(CollectionKind::array_ring) ? random.one_in(2) : !blunder()) {
        return {};
    }
    std::vector<std::uint32_t> list(blunder() ? count + 2 : random.one_in(3) ? 1 : count);
    std::ranges::generate(list, [&] { return random.below(random.one_in(8) ? 40U : 6U); });
    return list;
}

std::string Choices::any_text() {
    if (random.one_in(6)) {
        std::string text(random.below(random.one_in(4) ? 600U : 40U), 'x');
        return text;
    }
    return random.pick(std::array{"", "x", "X", "épée", "a label of some length"});
}

// Fields are written in any order and with their defaults, which the stored form does not keep.
Bytes Choices::any_document() {
    flatbuffers::FlatBufferBuilder builder;
    builder.ForceDefaults(true);
    flatbuffers::Offset<void> next;
    for (int left = 1 + random.below(2); left > 0; --left) {
        const auto title = builder.CreateString(any_text());
        const auto scores = builder.CreateVector(std::vector(random.below(4U), left));
        Entity owner;
        fill({.type = FieldType::handle}, reinterpret_cast<std::uint8_t*>(&owner));
        const auto start = builder.StartTable();
        const auto slot = flatbuffers::FieldIndexToOffset;
        builder.AddOffset(slot(3), random.one_in(2) ? scores : 0);
        builder.AddElement<std::int16_t>(slot(0), random.below<std::int16_t>(5), 3);
        builder.AddOffset(slot(4), next);
        builder.AddStruct(slot(2), random.one_in(2) ? &owner : nullptr);
        builder.AddOffset(slot(1), random.one_in(2) ? title : 0);
        next = builder.EndTable(start);
    }
    builder.Finish(next);
    return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

Bytes Choices::values(const Field& field, std::size_t count) {
    // What no leaf overwrites is padding.
    Bytes data(count * field.size(), 0xA5);
    const auto leaves = leaves_of(field);
    for (std::size_t at = 0; at < data.size(); at += field.size()) {
        for (const auto& leaf : leaves) {
            // Only the first value may break a rule, or a long column nearly always would.
            if (leaf.attributes.empty() || (at == 0 && random.one_in(16)) ||
                !fill_by_rules(leaf, &data[at + leaf.offset])) {
                fill(leaf, &data[at + leaf.offset]);
            }
        }
    }
    return data;
}

void Choices::spoil(const Field& field, Bytes& data) {
    if (!data.empty() && (blunder() || blunder())) {
        const auto leaf = random.pick(leaves_of(field));
        if (leaf.type == FieldType::handle) {
            store(&data[leaf.offset], pending_entity(planned));
        } else {
            data[leaf.offset] = 100;  // No enum has this value.
        }
    } else if (blunder() && !random.one_in(2)) {
        data.push_back(0);
    }
}

// Runs of keys start at random, so that they sometimes meet those that are stored.
std::uint64_t Choices::new_key() {
    return last_key_ = last_key_ > 0 ? last_key_ + 1 : random.below(8 * world.entities.size() + 8);
}

bool Choices::fill_by_rules(const Field& leaf, std::uint8_t* bytes) {
    const auto rule = FieldRule::of(leaf);
    if (rule.is_unique && leaf.type != FieldType::handle && !leaf.enumeration) {
        Scalar::of_whole(new_key()).store(leaf.type, bytes);
    } else if (!rule.policy.empty()) {
        // A world in which most are held, or go with others, could neither shrink nor grow.
        const bool is_sparing =
            rule.is_unique || rule.policy == "refuse" || rule.policy == "despawn";
        const bool is_null = random.one_in(4) || (is_sparing && random.one_in(2));
        store(bytes, is_null                           ? Entity{}
                     : planned > 0 && random.one_in(3) ? pending_entity(random.below(planned))
                                                       : live_entity());
    } else if (rule.is_bounded) {
        const long double drawn = random.one_in(8) ? 1000 : random.below(8) - 2;
        Scalar::of_real(std::clamp(drawn, rule.min, rule.max)).store(leaf.type, bytes);
    } else {
        return false;
    }
    return true;
}

void Choices::fill(const Field& leaf, std::uint8_t* bytes) {
    if (leaf.type == FieldType::handle) {
        const bool pending = planned > 0 && random.one_in(3);
        store(bytes, pending            ? pending_entity(random.below(planned))
                     : random.one_in(3) ? bad_entity()
                                        : live_entity());
    } else if (leaf.enumeration) {
        auto chosen = random.one_in(5) ? 0 : random.pick(leaf.enumeration->values).value;
        if (leaf.enumeration->bit_flags) {
            chosen |= random.pick(leaf.enumeration->values).value;
        }
        std::memcpy(bytes, &chosen, leaf.size());
    } else if (leaf.type == FieldType::boolean) {
        *bytes = random.pick(std::array<std::uint8_t, 4>{0, 0, 1, 200});
    } else {
        visit_number(leaf.type, [&]<class T>(T) { store(bytes, number<T>(random)); });
    }
}

}  // namespace ecsd::model
