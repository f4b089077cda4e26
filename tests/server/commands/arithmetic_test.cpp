#include <array>
#include <bit>
#include <initializer_list>
#include <limits>
#include <optional>

#include "base/raw_bytes.hpp"
#include "expressions/compiler.hpp"
#include "query/kernels/struct_sweep.hpp"
#include "server/commands/test_store.hpp"
#include "support/model/model_evaluation.hpp"
#include "types/field.hpp"

namespace ecsd::model::arithmetic_test {

using enum FieldType;

constexpr std::array number_types{int8,   uint8, int16,  uint16,  int32,
                                  uint32, int64, uint64, float32, float64};
constexpr std::size_t edge_count = 11;

template <class T>
std::array<T, edge_count> edges() {
    using Range = std::numeric_limits<T>;
    if constexpr (std::is_integral_v<T>) {
        return {0,
                1,
                2,
                7,
                T(-1),
                T(-7),
                Range::min(),
                T(Range::min() + 1),
                Range::max(),
                T(Range::max() - 1),
                T(Range::max() / 2 + 1)};
    } else {
        // A negative NaN with a payload, which must not survive.
        std::array<std::uint8_t, sizeof(T)> ones{};
        ones.fill(0xFF);
        return {T(0.0),
                T(-0.0),
                T(-0.7),
                T(127.5),
                T(0x1p63),
                T(0x1p64),
                Range::denorm_min(),
                Range::max(),
                Range::infinity(),
                -Range::infinity(),
                std::bit_cast<T>(ones)};
    }
}

/// A column in which the two sides, between them, have each pair of edges.
Bytes edge_column(FieldType type, bool is_left) {
    Bytes column;
    visit_number(type, [&]<class T>(T) {
        for (std::size_t row = 0; row < edge_count * edge_count; ++row) {
            const auto edge = bytes_of(edges<T>()[is_left ? row / edge_count : row % edge_count]);
            column.insert(column.end(), edge.begin(), edge.end());
        }
    });
    return column;
}

/// What the model makes of the left column. With no operator, it is given the right one.
Bytes modelled(std::optional<Operator> how, std::array<FieldType, 2> types,
               const std::array<Bytes, 2>& columns) {
    const Expression a{.field = {.type = types[0]}};
    const Expression b{.field = {.type = types[1]}};
    const auto arithmetic = arithmetic_of({&a, &b});
    Bytes result = columns[0];
    for (std::size_t row = 0; row < edge_count * edge_count; ++row) {
        std::uint8_t* const target = &result[row * a.field.size()];
        const auto left = rounded(Scalar::load(types[0], target), arithmetic);
        const auto right =
            rounded(Scalar::load(types[1], &columns[1][row * b.field.size()]), arithmetic);
        (how ? operate(*how, arithmetic, *how >= Operator::negative ? right : left, right) : right)
            .store(types[0], target);
    }
    return result;
}

void check_pair(FieldType left_type, FieldType right_type) {
    Catalog catalog;
    catalog.define(value("A", {{"v", left_type}})).value();
    catalog.define(value("B", {{"v", right_type}})).value();
    const std::array columns{edge_column(left_type, true), edge_column(right_type, false)};
    for (const auto& [text, how] : std::vector<std::pair<const char*, std::optional<Operator>>>{
             {"A.v = B.v", std::nullopt},
             {"A.v = -B.v", Operator::negative},
             {"A.v = abs(B.v)", Operator::abs},
             {"A.v = floor(B.v)", Operator::floor},
             {"A.v = ceil(B.v)", Operator::ceil},
             {"A.v = round(B.v)", Operator::round},
             {"A.v += B.v", Operator::plus},
             {"A.v -= B.v", Operator::minus},
             {"A.v *= B.v", Operator::times},
             {"A.v /= B.v", Operator::over},
             {"A.v = min(A.v, B.v)", Operator::min},
             {"A.v = max(A.v, B.v)", Operator::max}}) {
        const auto trees =
            expressions::compile({expressions::Role::update_of_list, text}, {catalog}).value();
        const auto expected = modelled(how, {left_type, right_type}, columns);
        for (const auto set : {query::Instructions::baseline, query::best_instructions()}) {
            auto cells = columns;
            query::StructSweep program(trees, catalog, set);
            program.bind(0, reinterpret_cast<std::byte*>(cells[0].data()));
            program.bind(1, reinterpret_cast<std::byte*>(cells[1].data()));
            program.run(edge_count * edge_count);
            CAPTURE(text, left_type, right_type, set);
            REQUIRE(cells[0] == expected);
        }
    }
}

TEST_CASE("each operator agrees with the model on the edges of every pair of types") {
    for (const auto left : number_types) {
        for (const auto right : number_types) {
            check_pair(left, right);
        }
    }
}

Component every_number(const std::string& name) {
    return value(name, {{"i8", int8},
                        {"u8", uint8},
                        {"i16", int16},
                        {"u16", uint16},
                        {"i32", int32},
                        {"u32", uint32},
                        {"i64", int64},
                        {"u64", uint64},
                        {"f32", float32},
                        {"f64", float64}});
}

TEST_CASE("an update gives the results that the manual promises") {
    TestStore store;
    const auto numbers = every_number("N");
    store.answer(Define{{numbers}});
    const auto check = [&]<class T>(const std::string& text, const char* name, T expected) {
        const auto reply =
            store.run({Spawn{1, {{0, Bytes(numbers.size())}}}, Update{SpawnRange{0, 1}, text},
                       Get{SpawnRange{0, 1}, {{0}}}});
        INFO(text << (reply.error ? ": " + reply.error->message : ""));
        const auto field = follow_path(numbers, name).value();
        REQUIRE(field.size() == sizeof(T));
        CHECK(bytes_of(load<T>(&reply.answers.at(2).rows.at(0).values.at(0)[field.offset])) ==
              bytes_of(expected));
    };
    check("N.i32 = 2 + 3 * 4 - 10 - 1", "i32", 3);
    check("N.i32 = 5; N.i32 *= 1 + 1", "i32", 10);
    check("N.i32 = 87; N.i32 *= 0.5", "i32", 43);
    check("N.i32 = -7 / 2", "i32", -3);
    check("N.i32 = 50 / 100 * 30", "i32", 0);
    check("N.i32 = 50 / 100.0 * 30", "i32", 15);
    check("N.i32 = 100 * 0.29", "i32", 28);
    check("N.i32 = -2147483648; N.i32 /= -1", "i32", INT32_MAX);
    check("N.i32 = -5 / 0", "i32", INT32_MIN);
    check("N.i32 = 1; N.i32 = 0 / 0", "i32", 0);
    check("N.i32 = 1; N.i32 = 0 / 0.0", "i32", 0);
    check("N.u8 = 200; N.u8 = (N.u8 + 100) - 150", "u8", std::uint8_t{150});
    check("N.u8 = 200; N.u8 += 100; N.u8 -= 150", "u8", std::uint8_t{105});
    check("N.u32 -= 1", "u32", 0U);
    check("N.u32 = 4294967295; N.i32 = N.u32 * N.u32 / 1", "i32", INT32_MAX);
    check("N.i32 = 9223372036854775807 + 1 - 9223372036854775807", "i32", 1);
    check("N.i64 = -9223372036854775808", "i64", INT64_MIN);
    check("N.u64 = 18446744073709551613; N.u64 += 1.0", "u64", UINT64_MAX - 1);
    check("N.u64 = 1844674407370955161.3e1", "u64", UINT64_MAX - 2);
    check("N.u64 = 9007199254740993 + 0.0e99999999999 + 00100e-2", "u64", 9007199254740994UL);
    check("N.u64 = 9007199254740993 * 1.00000000000000000000001", "u64", 9007199254740992UL);
    check("N.u64 = 18446744073709551616 - 1", "u64", UINT64_MAX);
    check("N.i64 = 9223372036854775807; N.i64 = N.i64 * 3 / 4", "i64", 6917529027641081855L);
    check("N.u64 = 1e19; N.u64 = N.u64 * N.u64 * 2 / N.u64", "u64", 17014118346046923173UL);
    check("N.f32 = 1 / 4", "f32", 0.25F);
    check("N.f32 = 16777216 + 1 + 1", "f32", 16777216.0F);
    check("N.f32 = 16777216 + 1 + 1 + N.i8", "f32", 16777218.0F);
    check("N.f32 = 4097; N.f32 = N.f32 * N.f32 - 16785408", "f32", 0.0F);  // Fused, it is 1.
    check("N.f32 = 16785408; N.f32 -= 4097 * 4097", "f32", 0.0F);
    check("N.f32 = 7.038531e-26", "f32", 7.038531e-26F);  // By way of a double, it is not.
    check("N.f32 = 1e-38 / 1024", "f32", 1e-38F / 1024);
    check("N.f32 = 1e300 + N.f64", "f32", std::numeric_limits<float>::infinity());
    check("N.f32 = -(0 / 0)", "f32", 0x7FC0'0000U);
    check("N.f64 = -(0 / 0)", "f64", 0x7FF8'0000'0000'0000UL);
    check("N.f64 = min(0, -0)", "f64", -0.0);
    check("N.f64 = max(-0, 0)", "f64", 0.0);
    check("N.i32 = round(100 * 0.29) + round(-2.5)", "i32", 26);
    check("N.f32 = length(normalize((0, 0))) + length((3, 4))", "f32", 5.0F);
    check("N.i32 = clamp(9, 5, 1) + if(@name == 'x', @ttl, 2)", "i32", 3);
    check("N.i8 = 5; N.i32 = 1 -0v1->N.i8 * -0v1->N.i16", "i32", 1);
    check("N.f64 = MAX(0 / 0, -3)", "f64", -3.0);
    check("\xEF\xBB\xBF\r\nn.I32 = (1\r\n+ 2) *\r\n 2;;\r\n\r\nN.i32+=1e+1-1\r\n", "i32", 15);
}

std::string hash_after(std::initializer_list<const char*> updates) {
    constexpr std::uint32_t count = 1100;
    const std::vector<Field> xyz{{"x", float32}, {"y", float32}, {"z", float32}};
    const std::vector components{value("P", xyz), value("V", xyz), every_number("N")};
    test::Random random(1);
    Spawn spawn{count};
    for (std::uint32_t id = 0; id < components.size(); ++id) {
        Bytes data(std::size_t{count} * components[id].size());
        for (std::size_t at = 0; at < data.size(); at += 4) {
            // Mostly floats of like sizes, whose sums round; and else any bits at all.
            const auto bits = static_cast<std::uint32_t>(random.bits());
            store(&data[at], random.one_in(4) ? bits : (bits & 0x83FF'FFFFU) | 0x4000'0000U);
        }
        spawn.columns.push_back({id, data});
    }
    TestStore world;
    world.answer(Define{components});
    world.answer(spawn);
    for (const char* text : updates) {
        REQUIRE(world.answer(Update{Filter{}, text}).count == count);
    }
    return world.answer(Hash{}).hash;
}

// Every compiler, optimiser and processor must give these bits. Journals depend on it.
TEST_CASE("a fixed series of updates leads to a pinned hash") {
    const char* clamp =
        "V.x = max(min(V.x, P.x), -P.x) / 3; V.y = max(min(V.y, P.y), -P.y) / 3;"
        "V.z = max(min(V.z, P.z), -P.z) / 3";
    CHECK(hash_after(
              {"P.x += V.x * 0.016; P.y += V.y * 0.016; P.z += V.z * 0.016", clamp,
               "N.f32 = P.x * P.y - P.z * N.f32; V.y *= 1e-40",
               "N.f64 = N.f64 * N.u64 + N.i64 / 7 - V.y; P.z = N.f64 / N.u32",
               "N.i8 = N.i32 / N.u16 / 300; N.u8 = N.u8 * N.i16 / 9000; N.u16 = N.f32 * N.u8",
               "N.i64 = N.i64 * N.i32 / N.u32 - N.u64 / 3; N.u64 *= 1.7; N.i32 -= N.u32 * 0.9"}) ==
          "28d3892ac493402291b9141370f34567");
}

TEST_CASE("a fixed series of updates with vectors and functions leads to a pinned hash") {
    CHECK(
        hash_after(
            {"P += V * 0.016", "V = normalize(V - P) * length(P) + V / 3",
             "N.f32 = dot(P, V) - distance(P, (V.z, V.x, 0.1)); N.f64 = length(V) * N.u16",
             "P = clamp(P, -sqrt(abs(V)), 1e3 * abs(V.y))",
             "N.i32 = round(N.f32) + floor(P.x * 99) - ceil(N.f64 / 7); V += round(P * 2) / 2",
             "N.i64 = if(N.i64 * N.u32 < N.f32 * 1e20, abs(N.i64), dot((N.i8, 3), (N.i32, N.u8)))",
             "N.u64 = sqrt(N.u64); N.i16 = clamp(N.i16, N.i8, N.u8 * 50)",
             "0v1->N.f64 += if(abs(P.y) < 1e6, P.y * 0.1, 0); 0v1->N.u32 -= N.i8"}) ==
        "463a878ba90e27e4a0631892311d7fed");
}

}  // namespace ecsd::model::arithmetic_test
