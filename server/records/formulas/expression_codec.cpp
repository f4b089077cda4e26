#include "records/formulas/expression_codec.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "base/protocol_limits.hpp"
#include "query/planner/needs.hpp"

namespace ecsd::records {
namespace {

using expressions::Bits;
using expressions::Comparison;
using expressions::Detail;
using expressions::Node;
using expressions::Op;
using expressions::Source;
using expressions::Type;
using expressions::ValueSet;

constexpr std::size_t least_node_bytes = 4;

bool can_store(const Node& node) {
    if (node.op == Op::one_of) {
        const auto& set = node.get<ValueSet>();
        return set.numbers.size() + set.texts.size() <= max_stored_list;
    }
    return node.op != Op::per_target && node.source != Source::document;
}

void write_set(ByteWriter& out, const ValueSet& set) {
    out.count(set.numbers.size());
    for (const Bits& bits : set.numbers) {
        out.put(bits);
    }
    out.count(set.texts.size());
    for (const std::string& text : set.texts) {
        out.text(text);
    }
}

ValueSet read_set(ByteReader& in) {
    ValueSet set;
    for (auto left = in.count(sizeof(Bits)); left > 0; --left) {
        set.numbers.insert(in.get<Bits>());
    }
    for (auto left = in.count(sizeof(std::uint32_t)); left > 0 && in.ok(); --left) {
        set.texts.insert(std::string(in.text()));
    }
    return set;
}

bool has_bits(const Node& node) {
    return node.op == Op::within || node.op == Op::elements ||
           (node.op == Op::constant && node.type != Type::text);
}

void write_node(ByteWriter& out, const Node& node) {
    out.put(std::array{static_cast<std::uint8_t>(node.op), static_cast<std::uint8_t>(node.type),
                       node.width, node.arity});
    if (node.looks_at_entity()) {
        out.put(node.source);
        out.put(node.stored);
        out.put(node.component);
        out.put(node.offset);
    }
    if (node.op == Op::within || node.op == Op::compare) {
        out.put(node.comparison);
    }
    if (has_bits(node)) {
        out.put(node.bits);
    } else if (node.op == Op::constant) {
        out.text(node.get<std::string>());
    } else if (node.op == Op::one_of) {
        write_set(out, node.get<ValueSet>());
    }
}

/// All but a text or a set, either of which comes last.
Node read_fixed_part(ByteReader& in) {
    Node node{in.get<Op>(), in.get<Type>(), in.get<std::uint8_t>(), in.get<std::uint8_t>()};
    if (node.looks_at_entity()) {
        node.source = in.get<Source>();
        node.stored = in.get<FieldType>();
        node.component = in.get<ComponentId>();
        node.offset = in.get<std::uint32_t>();
    }
    if (node.op == Op::within || node.op == Op::compare) {
        node.comparison = in.get<Comparison>();
    }
    if (has_bits(node)) {
        node.bits = in.get<Bits>();
    }
    return node;
}

Node read_node(ByteReader& in) {
    Node node = read_fixed_part(in);
    if (node.op == Op::constant && node.type == Type::text) {
        node.detail = std::make_shared<const Detail>(std::string(in.text()));
    } else if (node.op == Op::one_of) {
        node.detail = std::make_shared<const Detail>(read_set(in));
    }
    return node;
}

}  // namespace

bool can_be_stored(query::Nodes nodes) {
    return query::reads_only_own_components(nodes) && std::ranges::all_of(nodes, can_store);
}

void write_expression(ByteWriter& out, query::Nodes nodes) {
    out.count(nodes.size());
    for (const Node& node : nodes) {
        write_node(out, node);
    }
}

query::Expression read_expression(ByteReader& in) {
    query::Expression expression;
    std::size_t trees = 0;
    for (auto left = in.count(least_node_bytes); left > 0 && in.ok(); --left) {
        append_read(in, expression, trees, read_node(in));
    }
    return expression;
}

void skip_expression(ByteReader& in) {
    for (auto left = in.count(least_node_bytes); left > 0 && in.ok(); --left) {
        const Node node = read_fixed_part(in);
        if (node.op == Op::constant && node.type == Type::text) {
            in.text();
        } else if (node.op == Op::one_of) {
            in.raw(in.count(sizeof(Bits)) * sizeof(Bits));
            for (auto texts = in.count(sizeof(std::uint32_t)); texts > 0 && in.ok(); --texts) {
                in.text();
            }
        }
    }
}

void append_read(ByteReader& in, query::Expression& expression, std::size_t& trees, Node node) {
    // At each level of nesting, a vector and a few operators may each hold values.
    constexpr std::size_t most_trees = 2 * max_vector_width * max_expression_depth;
    if (node.arity > trees || trees > most_trees) {
        in.fail();
        return;
    }
    // A finished assignment is no operand, and holds no value.
    trees = trees - node.arity + (node.op == Op::assign ? 0 : 1);
    if (node.op == Op::assign && trees != 0) {
        in.fail();
    }
    expressions::append(expression, std::move(node));
}

}  // namespace ecsd::records
