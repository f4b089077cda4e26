#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/flat_hash_set.hpp>
#include <ecsd/small_list.hpp>

#include "base/raw_bytes.hpp"

// The typed tree that filters, updates, orders, groups and aggregates share, with every name
// resolved. docs/reference/language.md defines what it computes. The numbers of these enums are
// stored in journals.

namespace ecsd::expressions {

enum class Op : std::uint8_t {
    constant = 0,
    /// A constant for each target of an update.
    per_target = 1,

    // These look at the entity or, if they have an operand, at the one that it refers to.
    read = 2,
    /// Whether what `read` would give is from `bits[0]` to `bits[1]`, in its stored type. With
    /// `not_equal`, whether it is not. Every comparison of a field with a constant is one of these.
    within = 3,
    has = 4,
    /// The first operand of `any_element`. The second takes the next `bits[0]` nodes.
    elements = 5,

    negate = 6,
    add = 7,
    subtract = 8,
    multiply = 9,
    divide = 10,
    min = 11,
    max = 12,
    abs = 13,
    sqrt = 14,
    floor = 15,
    ceil = 16,
    round = 17,
    /// Makes a vector of its operands.
    vector = 18,
    length = 19,
    dot = 20,
    normalize = 21,
    /// `if(test, a, b)`.
    choose = 22,

    compare = 23,
    one_of = 24,
    starts_with = 25,
    alive = 26,
    any_element = 27,
    both = 28,
    either = 29,
    negation = 30,

    // These are only ever roots. The first operand of an assignment is a `read` of its field.
    assign = 31,
    add_to = 32,
    subtract_from = 33,
    ascending = 34,
    descending = 35,
    group = 36,
    count = 37,
    sum = 38,
    least = 39,
    greatest = 40,
    average = 41,

    // These two start from a field of the entity itself, and go on to other entities.
    /// Its operand is the entity at the top.
    under = 42,
    /// The first operand of `nearest`, with the radius as its own. The second is the test, and
    /// takes the next `bits[0]` nodes.
    candidates = 43,
    nearest = 44,
};

/// What a node computes in. An enum is an integer.
enum class Type : std::uint8_t {
    integer = 0,
    float32 = 1,
    float64 = 2,
    truth = 3,
    handle = 4,
    text = 5,
};

constexpr bool is_number(Type type) {
    return type == Type::integer || type == Type::float32 || type == Type::float64;
}

enum class Comparison : std::uint8_t {
    equal = 0,
    not_equal = 1,
    less = 2,
    less_equal = 3,
    greater = 4,
    greater_equal = 5,
};

/// The same test, with its sides swapped.
Comparison mirrored(Comparison comparison);

/// Where a node that looks at an entity finds its value.
enum class Source : std::uint8_t {
    /// In a struct.
    field = 0,
    /// Of a collection.
    length = 1,
    text = 2,
    /// In the element that `any_element` is testing.
    element = 3,
    document = 4,
    entity = 5,
    name = 6,
    ttl = 7,
};

__extension__ using Int128 = __int128;

/// One value that is not text: an integer of 128 bits, a `handle_number`, or else its own bytes.
using Bits = std::array<std::uint64_t, 2>;

template <class T>
Bits bits_of(T value) {
    Bits bits{};
    store(bits.data(), value);
    return bits;
}

/// A handle as a number, in the order of slots and then of generations.
constexpr std::int64_t handle_number(Entity entity) {
    return static_cast<std::int64_t>(std::uint64_t{entity.slot} << 32U | entity.generation) ^
           INT64_MIN;
}

constexpr Entity handle_from(std::int64_t number) {
    const auto bits = static_cast<std::uint64_t>(number ^ INT64_MIN);
    return {static_cast<std::uint32_t>(bits >> 32U), static_cast<std::uint32_t>(bits)};
}

/// The list after `in`, in the type of what is tested. It holds no -0 and no NaN.
struct ValueSet {
    struct Hash {
        std::size_t operator()(const Bits& bits) const noexcept {
            return bits[0] + bits[1] * 0x9E37'79B9'7F4A'7C15U;
        }
    };

    FlatHashSet<Bits, Hash> numbers;
    FlatHashSet<std::string> texts;
};

/// The way from the root of a document to one of its values.
struct DocumentPath {
    enum class End : std::uint8_t { value, string, length };

    struct Step {
        std::uint16_t id;
        bool is_nested_buffer;
    };

    std::vector<Step> tables;
    std::uint16_t id = 0;
    End end = End::value;
    /// What it reads as if it is not set. Without this it is then absent.
    std::optional<std::string> unless_set;
};

/// The text of a constant, the values of a `per_target`, or the column of a group or an aggregate.
using Detail = std::variant<std::string, std::vector<Bits>, Field, ValueSet, DocumentPath>;

/// Part of a text, in bytes.
struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
};

struct Node {
    Op op = Op::constant;
    Type type = Type::truth;
    /// How many numbers each of its values has. More than one make a vector.
    std::uint8_t width = 1;
    std::uint8_t arity = 0;
    Comparison comparison = Comparison::equal;

    Source source = Source::field;
    FieldType stored = FieldType::boolean;
    ComponentId component{};
    std::uint32_t offset = 0;

    /// The nodes of its tree, with itself.
    std::uint32_t size = 1;
    /// Where it was written.
    Span span{};
    Bits bits{};
    std::shared_ptr<const Detail> detail{};

    template <class T>
    const T& get() const {
        return std::get<T>(*detail);
    }

    bool looks_at_entity() const {
        return op == Op::read || op == Op::within || op == Op::has || op == Op::elements ||
               op == Op::under || op == Op::candidates;
    }
    /// Whether the tree that follows it is a test of elements, or of other entities.
    bool heads_a_test() const { return op == Op::elements || op == Op::candidates; }
    bool reads_component() const {
        return looks_at_entity() && source != Source::entity && source != Source::name &&
               source != Source::ttl;
    }
    /// Whether its value can change when only another entity does.
    bool looks_elsewhere() const { return op == Op::alive || (looks_at_entity() && arity > 0); }
};

/// Trees, one after the other. Each node follows its operands, so a tree ends with its root, and
/// no walk over one needs recursion. A condition is one tree; an update has one for each
/// assignment.
using Expression = std::vector<Node>;

/// Some whole trees of an expression.
using Nodes = std::span<const Node>;

/// Adds a node whose operands are the last trees, and sets its size.
void append(Expression& expression, Node node);

SmallList<Nodes, 4> trees_of(Nodes nodes);

inline SmallList<Nodes, 4> operands_of(Nodes tree) {
    return trees_of(tree.first(tree.size() - 1));
}

/// The type that holds every value of a field that is not a struct.
Type type_of(FieldType stored);

}  // namespace ecsd::expressions
