#include "query/execution/evaluator.hpp"

#include <array>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ecsd/small_list.hpp>

#include "query/execution/ancestry.hpp"
#include "query/execution/arithmetic.hpp"
#include "query/execution/neighbours.hpp"
#include "query/execution/predicates.hpp"
#include "query/execution/reads.hpp"
#include "query/planner/needs.hpp"

namespace ecsd::query {
namespace {

Values constant(const Node& node) {
    if (node.type != Type::text) {
        return Values::of_constants(node.type, &node.bits, 1, 1, true);
    }
    Values text = Values::make(Lane::text, 1);
    store(text.own_part(0), std::string_view{node.get<std::string>()});
    text.step = 0;
    return text;
}

/// Calls `look_at(entities)` with those that a node is about, and gives its values for `batch`.
template <class Look>
Values with_entities(const Setting& setting, const Node& node, std::span<const Values> handles,
                     const Batch& batch, Look look_at) {
    if (handles.empty()) {
        return batch.holders == nullptr || node.source == Source::element
                   ? look_at(batch)
                   : picked(look_at(*batch.holders), batch.holder_rows, batch.count);
    }
    Slots room;
    if (handles[0].step != 0 || handles[0].present != nullptr) {
        return look_at(follow(setting.world, handles[0], batch, room));
    }
    // One handle for all rows, as in `$me->Position`.
    Values values = look_at(follow(setting.world, handles[0], {.count = 1}, room));
    values.step = 0;
    values.present = values.has(0) ? nullptr : Values::absent(1).present;
    values.presence.reset();
    return values;
}

Values mark_alive(const Batch& entities) {
    Values marks = Values::make(Lane::truth, entities.count);
    for (std::size_t i = 0; i < entities.count; ++i) {
        marks.own_marks()[i] = entities.slots[i] != no_slot ? 1 : 0;
    }
    return marks;
}

/// Tests the elements of many entities in each batch, and skips the rest of a collection once one
/// of them has passed. `holders` are the rows of `batch`, or those that their handles lead to.
Values any_element(const Setting& setting, ComponentId collection, Nodes test, const Batch& holders,
                   const Batch& batch) {
    Values result = Values::make(Lane::truth, batch.count);
    std::uint8_t* const found = result.own_marks();
    std::memset(found, 0, batch.count);
    Cells cells;
    find_cells(setting.world, holders, collection, cells);

    Cells elements;
    Slots rows;
    Batch pending{.elements = elements.data(), .holder_rows = rows.data(), .holders = &batch};
    const auto cost = cost_of(test);
    const auto test_pending = [&] {
        setting.work.spend(pending.count * cost);
        Marks passed;
        mark(setting, test, pending, passed.data());
        for (std::size_t i = 0; i < pending.count; ++i) {
            found[rows[i]] |= passed[i];
        }
        pending.count = 0;
    };
    for (std::uint32_t row = 0; row < batch.count; ++row) {
        if (cells[row] == nullptr) {
            continue;
        }
        const auto all =
            setting.world.collections().elements(setting.world.shape(collection), cells[row]);
        for (std::uint32_t i = 0; i < all.size() && found[row] == 0; ++i) {
            elements[pending.count] = all.at(i);
            rows[pending.count] = row;
            if (++pending.count == batch_rows) {
                test_pending();
            }
        }
    }
    if (pending.count > 0) {
        test_pending();
    }
    return result;
}

/// `rest` starts with the node.
Values compute(const Setting& setting, Nodes rest, std::span<Values> operands, const Batch& batch) {
    const Node& node = rest.front();
    switch (node.op) {
        case Op::constant:
            return constant(node);
        case Op::per_target:
            return Values::of_constants(
                node.type, &node.get<std::vector<Bits>>()[batch.first_place * node.width],
                batch.count, node.width, false);
        case Op::read:
        case Op::within:
        case Op::has:
            return with_entities(setting, node, operands, batch, [&](const Batch& entities) {
                return look(setting, node, entities);
            });
        case Op::alive:
            return with_entities(setting, node, operands, batch, mark_alive);
        case Op::elements: {
            Slots room;
            return any_element(
                setting, node.component, rest.subspan(1, node.bits[0]),
                operands.empty() ? batch : follow(setting.world, operands[0], batch, room), batch);
        }
        case Op::under:
            return under(setting, node, operands[0], batch);
        case Op::candidates:
            return nearest(setting, node, rest.subspan(1, node.bits[0]), operands[0], batch);
        case Op::vector:
        case Op::length:
        case Op::dot:
        case Op::normalize:
            return geometry(node.op, operands, batch.count);
        case Op::choose:
            return choose(operands, batch.count);
        default:
            return node.type == Type::truth ? predicate(node, operands, batch, setting.work)
                                            : operate(node.op, operands, batch.count);
    }
}

}  // namespace

Values evaluate(const Setting& setting, Nodes tree, const Batch& batch) {
    SmallList<Values, 4> stack;
    while (!tree.empty()) {
        const Node& node = tree.front();
        const auto first = stack.size() - node.arity;
        Values values = compute(setting, tree, std::span{stack}.subspan(first), batch);
        stack.resize(first);
        stack.push_back(std::move(values));
        // Such a node has done the work of its test, and of the node above them both.
        tree = tree.subspan(node.heads_a_test() ? node.bits[0] + 2 : 1);
    }
    return std::move(stack.back());
}

void mark(const Setting& setting, Nodes test, const Batch& batch, std::uint8_t* marks) {
    if (const Node& root = test.back();
        root.op == Op::within && root.arity == 0 &&
        (batch.holders == nullptr || root.source == Source::element)) {
        mark_within(setting, root, batch, marks);
    } else {
        const Values values = as_marks(evaluate(setting, test, batch), batch.count);
        std::memcpy(marks, values.own_marks(), batch.count);
    }
}

}  // namespace ecsd::query
