#include "records/formulas/version_1_formulas.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "base/protocol_limits.hpp"
#include "records/formulas/expression_codec.hpp"

namespace ecsd::records {
namespace {

using expressions::Comparison;
using expressions::Node;
using expressions::Op;
using expressions::Source;
using expressions::Type;

class Version1Reader {
public:
    explicit Version1Reader(ByteReader& in) : in_(in) {}

    query::Expression finish() && { return std::move(nodes_); }

    void read_assignment() {
        Node target = read_field();
        const Type type = target.type = in_.get<Type>();
        add(std::move(target));
        for (auto terms = in_.count(1); terms > 0 && in_.ok(); --terms) {
            add(read_term(type));
        }
        add({.op = Op::assign, .type = type, .arity = 2});
    }

    void read_condition(std::size_t depth) {
        // Each level of brackets may hold an `any` of `all`s of a `contains`.
        if (depth > 4 * max_expression_depth) {
            in_.fail();
            return;
        }
        switch (const auto kind = in_.get<Test>()) {
            case Test::has:
                return add({.op = Op::has, .component = in_.get<ComponentId>()});
            case Test::within:
                return read_interval();
            case Test::compare:
            case Test::text:
                return read_comparison(kind);
            case Test::contains:
                return read_contains(depth);
            case Test::all:
            case Test::any:
                return read_list(kind == Test::all ? Op::both : Op::either, depth);
            case Test::negation:
                read_condition(depth + 1);
                return add({.op = Op::negation, .arity = 1});
        }
        in_.fail();
    }

private:
    enum class Test : std::uint8_t {
        has = 0,
        within = 1,
        compare = 2,
        text = 3,
        contains = 4,
        all = 5,
        any = 6,
        negation = 7,
    };

    void add(Node node) { append_read(in_, nodes_, trees_, std::move(node)); }

    Node read_field() {
        constexpr std::uint8_t length_code = 255;
        Node node{.op = Op::read, .source = is_in_elements_ ? Source::element : Source::field};
        node.component = in_.get<ComponentId>();
        node.offset = in_.get<std::uint32_t>();
        const auto code = in_.get<std::uint8_t>();
        node.source = code == length_code ? Source::length : node.source;
        node.stored = code == length_code ? FieldType::uint32 : FieldType{code};
        node.type = expressions::type_of(node.stored);
        return node;
    }

    Node read_term(Type type) {
        static constexpr std::array by_number{Op::read,   Op::constant, Op::negate,
                                              Op::add,    Op::subtract, Op::multiply,
                                              Op::divide, Op::min,      Op::max};
        const auto number = in_.get<std::uint8_t>();
        if (number >= by_number.size()) {
            in_.fail();
            return {};
        }
        Node node{.op = by_number.at(number)};
        if (node.op == Op::read) {
            node = read_field();
        } else if (node.op == Op::constant) {
            node.bits[0] = in_.get<std::uint64_t>();
        } else {
            node.arity = node.op == Op::negate ? 1 : 2;
        }
        node.type = type;
        return node;
    }

    void read_interval() {
        Node node = read_field();
        node.op = Op::within;
        node.type = Type::truth;
        node.bits = in_.get<expressions::Bits>();
        node.comparison = in_.flag() ? Comparison::not_equal : Comparison::equal;
        add(std::move(node));
    }

    void read_comparison(Test kind) {
        add(kind == Test::compare ? read_field()
                                  : Node{.op = Op::read,
                                         .type = Type::text,
                                         .source = Source::text,
                                         .component = in_.get<ComponentId>()});
        const auto comparison = in_.get<Comparison>();
        if (kind == Test::compare) {
            add(read_field());
        } else {
            auto text = std::make_shared<const expressions::Detail>(std::string(in_.text()));
            add({.op = Op::constant, .type = Type::text, .detail = std::move(text)});
        }
        add({.op = Op::compare, .arity = 2, .comparison = comparison});
    }

    void read_contains(std::size_t depth) {
        add({.op = Op::elements, .component = in_.get<ComponentId>()});
        const auto test = nodes_.size();
        is_in_elements_ = true;
        read_condition(depth + 1);
        is_in_elements_ = false;
        if (in_.ok()) {
            nodes_[test - 1].bits[0] = nodes_.size() - test;
        }
        add({.op = Op::any_element, .arity = 2});
    }

    void read_list(Op joiner, std::size_t depth) {
        const auto count = in_.count(1);
        if (count == 0) {
            add({.op = Op::constant, .bits = {joiner == Op::both ? 1U : 0U, 0}});
        }
        for (std::uint32_t i = 0; i < count && in_.ok(); ++i) {
            read_condition(depth + 1);
            if (i > 0) {
                add({.op = joiner, .arity = 2});
            }
        }
    }

    ByteReader& in_;
    query::Expression nodes_;
    std::size_t trees_ = 0;
    bool is_in_elements_ = false;
};

}  // namespace

query::Expression read_version_1_condition(ByteReader& in) {
    Version1Reader reader(in);
    reader.read_condition(0);
    return std::move(reader).finish();
}

query::Expression read_version_1_assignments(ByteReader& in) {
    Version1Reader reader(in);
    for (auto left = in.count(1); left > 0 && in.ok(); --left) {
        reader.read_assignment();
    }
    return std::move(reader).finish();
}

}  // namespace ecsd::records
