#include "records/formulas/expression_check.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/protocol_limits.hpp"
#include "types/field.hpp"

namespace ecsd::records {
namespace {

using expressions::Comparison;
using expressions::is_number;
using expressions::Node;
using expressions::Nodes;
using expressions::Op;
using expressions::Source;
using expressions::Type;

bool is_single(const Node& node, Type type) {
    return node.type == type && node.width == 1;
}

/// Checks one node at a time, given that its operands have passed.
class NodeCheck {
public:
    /// `collection` is set in the test of an `any_element`.
    NodeCheck(Nodes tree, const Catalog& catalog, const Component* collection)
        : node_(tree.back()), catalog_(catalog), collection_(collection) {
        for (const Nodes operand : expressions::operands_of(tree)) {
            operands_.push_back(&operand.back());
        }
    }

    bool passes() const {
        const bool has_form = node_.type <= Type::text && node_.width > 0 &&
                              node_.width <= (is_number(node_.type) ? max_vector_width : 1) &&
                              node_.comparison <= Comparison::greater_equal;
        if (!has_form || (node_.looks_at_entity() && node_.arity > 0)) {
            return false;
        }
        switch (node_.op) {
            case Op::constant:
                return node_.arity == 0 && node_.width == 1 &&
                       (node_.type != Type::truth || node_.bits[0] <= 1);
            case Op::read:
                return node_.source == Source::text
                           ? node_.type == Type::text && is_of_kind(ComponentKind::text)
                           : has_place() && holds_what_is_stored();
            case Op::choose:
                return node_.arity == 3 && operands_[0]->type == Type::truth &&
                       are_spread(std::span{operands_}.subspan(1));
            case Op::assign:
                return node_.arity == 2 && operands_[0]->op == Op::read &&
                       operands_[0]->source == Source::field &&
                       operands_[0]->width == node_.width && are_spread(operands_);
            default:
                return node_.type == Type::truth ? is_sound_test()
                                                 : is_number(node_.type) && is_sound_arithmetic();
        }
    }

private:
    bool is_of_kind(ComponentKind kind) const {
        return catalog_.contains(node_.component) && catalog_[node_.component].kind == kind;
    }

    bool has_place() const {
        if (node_.source == Source::length) {
            return is_of_kind(ComponentKind::collection) && node_.stored == FieldType::uint32 &&
                   node_.width == 1;
        }
        const std::uint32_t bytes =
            node_.source == Source::element && collection_ != nullptr &&
                    collection_->id == node_.component
                ? collection_->element.size()
            : node_.source == Source::field && is_of_kind(ComponentKind::value)
                ? catalog_[node_.component].size()
                : 0;
        return (is_primitive(node_.stored) || node_.stored == FieldType::handle) &&
               node_.offset + std::uint64_t{node_.width} * Field{.type = node_.stored}.size() <=
                   bytes;
    }

    bool holds_what_is_stored() const {
        const Type own = expressions::type_of(node_.stored);
        return node_.type == own || (node_.type == Type::float64 && is_number(own));
    }

    /// Whether they are of the node's type, and the widest is as wide as it, and the rest single.
    bool are_spread(std::span<const Node* const> values) const {
        return std::ranges::count(values, node_.width, &Node::width) > 0 &&
               std::ranges::all_of(values, [&](const Node* value) {
                   return value->type == node_.type &&
                          (value->width == 1 || value->width == node_.width);
               });
    }

    bool takes(std::size_t arity, Type type, std::uint8_t width = 1) const {
        return node_.arity == arity && std::ranges::all_of(operands_, [&](const Node* operand) {
                   return operand->type == type && operand->width == width;
               });
    }

    bool is_sound_arithmetic() const {
        const bool has_fractions = node_.type != Type::integer;
        const std::uint8_t given = operands_.empty() ? 0 : operands_[0]->width;
        switch (node_.op) {
            case Op::negate:
            case Op::abs:
            case Op::floor:
            case Op::ceil:
            case Op::round:
                return takes(1, node_.type, node_.width);
            case Op::sqrt:
            case Op::normalize:
                return has_fractions && takes(1, node_.type, node_.width);
            case Op::add:
            case Op::subtract:
            case Op::multiply:
            case Op::divide:
            case Op::min:
            case Op::max:
                return node_.arity == 2 && are_spread(operands_);
            case Op::vector:
                return takes(node_.width, node_.type);
            case Op::length:
                return has_fractions && node_.width == 1 && takes(1, node_.type, given);
            case Op::dot:
                return node_.width == 1 && takes(2, node_.type, given);
            default:
                return false;
        }
    }

    bool is_sound_test() const {
        switch (node_.op) {
            case Op::within:
                return has_place();
            case Op::has:
                return node_.source == Source::field && catalog_.stores(node_.component);
            case Op::elements:
                return node_.source == Source::field && collection_ == nullptr &&
                       is_of_kind(ComponentKind::collection);
            case Op::any_element:
                return takes(2, Type::truth) && operands_[0]->op == Op::elements &&
                       operands_[0]->bits[0] == operands_[1]->size;
            case Op::compare:
                return node_.arity == 2 && (takes(2, operands_[0]->type) ||
                                            std::ranges::all_of(operands_, [](const Node* operand) {
                                                return is_number(operand->type) &&
                                                       operand->width == 1;
                                            }));
            case Op::one_of:
                return node_.arity == 1 && operands_[0]->width == 1;
            case Op::starts_with:
                return takes(2, Type::text);
            case Op::both:
            case Op::either:
                return takes(2, Type::truth);
            case Op::negation:
                return takes(1, Type::truth);
            default:
                return false;
        }
    }

    const Node& node_;
    SmallList<const Node*, 4> operands_;
    const Catalog& catalog_;
    const Component* collection_;
};

bool are_sound(Nodes nodes, const Catalog& catalog) {
    const Component* collection = nullptr;
    const Node* end_of_test = nullptr;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Node& node = nodes[i];
        if (!NodeCheck(nodes.first(i + 1).last(node.size), catalog, collection).passes() ||
            (&node == end_of_test) != (node.op == Op::any_element)) {
            return false;
        }
        if (node.op == Op::any_element) {
            collection = nullptr;
        } else if (node.op == Op::elements) {
            if (node.bits[0] >= nodes.size() - i - 1) {
                return false;
            }
            collection = &catalog[node.component];
            end_of_test = &nodes[i + 1 + node.bits[0]];
        }
    }
    return true;
}

}  // namespace

bool is_sound_condition(Nodes nodes, const Catalog& catalog) {
    return nodes.empty() || (nodes.back().size == nodes.size() && nodes.back().op != Op::assign &&
                             is_single(nodes.back(), Type::truth) && are_sound(nodes, catalog));
}

bool are_sound_assignments(Nodes nodes, const Catalog& catalog) {
    return !nodes.empty() && nodes.back().op == Op::assign && are_sound(nodes, catalog);
}

}  // namespace ecsd::records
