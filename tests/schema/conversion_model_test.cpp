#include <cmath>
#include <limits>

#include "base/raw_bytes.hpp"
#include "canonical/document.hpp"
#include "migration/conversion.hpp"
#include "schema/random_document.hpp"
#include "schema/refusals.hpp"
#include "types/description.hpp"
#include "types/field.hpp"

// The model converts one value at a time, by names, and does its arithmetic in `long double`.

namespace ecsd::test::conversion_model_test {

using namespace types;

/// Changes a struct in every way that a migration takes. Each type that it makes has a new name.
class Mutator {
public:
    explicit Mutator(Random& random) : random_(random) {}

    std::shared_ptr<const StructType> mutated(const StructType& type) {
        std::vector<Field> fields;
        for (const auto& field : type.fields) {
            if (!random_.one_in(10)) {
                fields.push_back(mutated(field));
            }
        }
        while (fields.empty() || random_.one_in(3)) {
            Field added{fresh_name(), any_number(), 0, random_.below(3U)};
            if (random_.one_in(2)) {
                added.init.resize(added.size());
                RandomDescriptions(random_).fill(added, added.init.data());
            }
            fields.push_back(added);
        }
        while (random_.one_in(3)) {
            std::swap(fields.front(), fields[random_.below(fields.size())]);
        }
        return make_struct(fresh_name(), fields);
    }

private:
    std::string fresh_name() { return "n" + std::to_string(names_++); }
    FieldType any_number() { return static_cast<FieldType>(random_.below(11)); }

    Field mutated(Field field) {
        if (random_.one_in(5)) {
            field.was = std::exchange(field.name, fresh_name());
        }
        field.length = random_.one_in(8) ? random_.below(4U) : field.length;
        if (random_.one_in(2)) {
            return field;
        }
        if (field.structure) {
            field.structure = mutated(*field.structure);
        } else if (field.enumeration) {
            EnumType type{fresh_name(), FieldType::uint32, field.enumeration->bit_flags};
            auto values = field.enumeration->values;
            std::ranges::reverse(values);
            values.resize(values.size() - (values.size() > 1 ? random_.below(2U) : 0));
            for (const auto& value : values) {
                const auto place = std::ssize(type.values);
                type.values.push_back(
                    {value.name, type.bit_flags ? std::int64_t{1} << place : place});
            }
            field.type = type.underlying;
            field.enumeration = std::make_shared<const EnumType>(type);
        } else if (field.type != FieldType::handle) {
            field.type = any_number();
        }
        return field;
    }

    Random& random_;
    int names_ = 0;
};

// Each of these returns whether data is lost.

bool model_store(long double value, FieldType to, std::byte* target) {
    return visit_number(to, [&]<class T>(T) {
        using Limits = std::numeric_limits<T>;
        T result = Limits::quiet_NaN();
        if (to == FieldType::boolean) {
            result = value < 0 || value > 0 ? 1 : 0;
        } else if (std::isinf(value) && is_float(to)) {
            result = static_cast<T>(value);
        } else if (!std::isnan(value)) {
            result =
                static_cast<T>(std::clamp<long double>(value, Limits::lowest(), Limits::max()));
        }
        store(target, result);
        return static_cast<long double>(result) != value && !(std::isnan(value) && is_float(to));
    });
}

bool model_number(FieldType from, const std::byte* source, FieldType to, std::byte* target) {
    const auto value =
        visit_number(from, [&]<class T>(T) { return static_cast<long double>(load<T>(source)); });
    return model_store(value, to, target);
}

bool model_enum(const EnumType& from, const std::byte* source, const EnumType& to,
                std::byte* target) {
    const auto value = load_integer(from.underlying, source);
    bool lost = false;
    std::int64_t result = 0;
    for (const auto& old : from.values) {
        if (from.bit_flags ? (value & old.value) != 0 : value == old.value) {
            const auto same = std::ranges::find(to.values, old.name, &EnumValue::name);
            lost = lost || same == to.values.end();
            result |= same == to.values.end() ? 0 : same->value;
        }
    }
    visit_number(to.underlying, [&]<class T>(T) { store(target, static_cast<T>(result)); });
    return lost;
}

void model_fresh(const Field& field, std::size_t first, std::byte* target) {
    for (auto at = first * field.element_size(); at < field.init.size(); ++at) {
        target[at] = field.init[at];
    }
    for (auto i = first; field.structure && i < std::max(field.length, 1U); ++i) {
        for (const auto& inner : field.structure->fields) {
            model_fresh(inner, 0, target + i * field.element_size() + inner.offset);
        }
    }
}

bool model_element(const Field& from, const std::byte* source, const Field& to, std::byte* target) {
    if (from.enumeration) {
        return model_enum(*from.enumeration, source, *to.enumeration, target);
    }
    if (from.type == FieldType::handle) {
        std::copy_n(source, from.element_size(), target);
        return false;
    }
    if (!from.structure) {
        return model_number(from.type, source, to.type, target);
    }
    bool lost = false;
    auto left = from.structure->fields;
    for (const auto& field : to.structure->fields) {
        const auto old =
            std::ranges::find(left, field.was.empty() ? field.name : field.was, &Field::name);
        const auto kept = old == left.end() ? 0 : std::max(std::min(old->length, field.length), 1U);
        model_fresh(field, kept, target + field.offset);
        for (std::size_t i = 0; i < kept; ++i, old->offset += old->element_size()) {
            lost |= model_element(*old, source + old->offset, field,
                                  target + field.offset + i * field.element_size());
        }
        if (kept > 0 && old->length > kept) {
            old->length -= kept;
        } else if (kept > 0) {
            left.erase(old);
        }
    }
    return lost || std::ranges::any_of(left, [&](const Field& field) {
               return !all_zeros({source + field.offset, field.size()});
           });
}

TEST_CASE("random changes to random structs convert as a model does, in bulk and one by one") {
    std::array<int, 2> outcomes{};
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        RandomDescriptions descriptions(random);
        auto from = descriptions.component();
        for (int i = 0; i < 3 || !from.layout; ++i) {
            from = descriptions.component();
        }
        auto to = from;
        to.layout = Mutator(random).mutated(*from.layout);
        to.name = to.layout->name;
        check_description(to).value();
        const auto conversion = Conversion::plan(from, to).value();

        const std::size_t count = seed % 50 == 0 ? 300 : 6;
        Bytes before(count * from.size());
        Bytes after(count * to.size(), std::byte{0xEE});
        std::vector<std::uint8_t> loses(count);
        for (std::size_t i = 1; i < count; ++i) {
            descriptions.fill(whole_value(from), &before[i * from.size()]);
        }
        conversion.convert_structs(before, after, loses);
        for (std::size_t i = 0; i < count; ++i) {
            const auto source = std::span(before).subspan(i * from.size(), from.size());
            Bytes expected(to.size());
            const bool lost =
                model_element(whole_value(from), source.data(), whole_value(to), expected.data());
            OwnedValue one;
            REQUIRE(conversion.convert({&from, source}, one).value().empty() == !lost);
            REQUIRE(
                (one.bytes == expected &&
                 std::ranges::equal(expected, std::span(after).subspan(i * to.size(), to.size()))));
            REQUIRE(((loses[i] == 1) == lost && (conversion.may_lose() || !lost)));
            ++outcomes.at(loses[i]);
        }
    }
    CHECK(std::ranges::min(outcomes) > 300);
}

TEST_CASE("every pair of number types converts its edge values as the model does") {
    std::vector<long double> edges{0, 0.5L, -0.5L, 1e300L, -1e300L, HUGE_VALL, -HUGE_VALL, NAN};
    for (const int bits : {0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64}) {
        for (const int nudge : {-1, 0, 1}) {
            edges.insert(edges.end(),
                         {std::ldexp(1.0L, bits) + nudge, -std::ldexp(1.0L, bits) + nudge});
        }
    }
    for (int pair = 0; pair < 11 * 11; ++pair) {
        const Field from{"v", static_cast<FieldType>(pair / 11)};
        const Field to{"v", static_cast<FieldType>(pair % 11)};
        const auto conversion =
            Conversion::plan(collection("C", from, CollectionKind::fixed_list, 1),
                             collection("C", to, CollectionKind::fixed_list, 1))
                .value();
        bool any_lost = false;
        for (const auto edge : edges) {
            CAPTURE(pair, edge);
            Bytes source(from.size());
            Bytes expected(to.size());
            model_store(edge, from.type, source.data());
            const bool lost = model_number(from.type, source.data(), to.type, expected.data());
            OwnedValue one;
            const auto loss = conversion.convert({nullptr, source}, one).value();
            REQUIRE((loss.empty() == !lost && one.bytes == expected));
            any_lost = any_lost || lost;
        }
        CHECK(conversion.may_lose() == any_lost);
    }
}

/// With every field moved, every default gone, and every short widened.
DocumentType turned_around(DocumentType type) {
    for (auto& each : type.tables) {
        std::ranges::reverse(each.fields);
        for (auto& field : each.fields) {
            field.default_value.clear();
            if (field.field.type == FieldType::int16 && !field.field.enumeration) {
                field.field.type = FieldType::float64;
            }
        }
        each = table(each.name, each.fields);
    }
    std::ranges::reverse(type.unions[0].fields);
    type.unions[0] = table(type.unions[0].name, type.unions[0].fields, 1);
    return type;
}

TEST_CASE("a random document comes back whole from a type with other ids and defaults") {
    int altered = 0;
    for (std::uint64_t seed = 0; seed < 80; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const auto from = document(random_document_type(random));
        const auto to = document(turned_around(*from.document));
        OwnedValue original;
        append_canonical(*from.document, RandomDocuments(*from.document, seed, 1).buffer(), {},
                         original.bytes)
            .value();
        OwnedValue there;
        OwnedValue back;
        CHECK(Conversion::plan(from, to).value().convert(original, there).value().empty());
        CHECK(Conversion::plan(to, from).value().convert(there, back).value().empty());
        CHECK(back.bytes == original.bytes);
        altered += there.bytes != original.bytes ? 1 : 0;
    }
    CHECK(altered > 40);
}

}  // namespace ecsd::test::conversion_model_test
