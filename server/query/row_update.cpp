#include "query/row_update.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <ecsd/small_list.hpp>

#include "base/protocol_limits.hpp"
#include "query/execution/values.hpp"
#include "query/kernels/kernels.hpp"

namespace ecsd::query {
namespace {

std::byte* bytes_in(Bits& bits) {
    return reinterpret_cast<std::byte*>(bits.data());
}

void run_once(Kernel kernel, std::byte* out, const std::byte* left,
              const std::byte* right = nullptr) {
    constexpr auto step = sizeof(Bits);
    kernel({out, left, right, step, step, step, 1});
}

/// One number of a value, which may be a vector.
Bits compute_number(const world::World& world, std::uint32_t slot, Nodes value, Lane lane,
                    std::size_t part) {
    const auto set = best_instructions();
    SmallList<Bits, 8> stack;
    for (const Node& node : value) {
        if (node.op == Op::constant) {
            stack.push_back(node.bits);
        } else if (node.op == Op::read) {
            const auto offset =
                node.offset + (node.width > 1 ? part * number_size(node.stored) : 0);
            run_once(load_kernel(set, lane, node.stored), bytes_in(stack.emplace_back()),
                     world.cell(slot, node.component) + offset);
        } else {
            std::byte* const left = bytes_in(stack[stack.size() - node.arity]);
            run_once(operator_kernel(set, lane, node.op), left, left, bytes_in(stack.back()));
            stack.resize(stack.size() - node.arity + 1);
        }
    }
    return stack.back();
}

}  // namespace

std::optional<CutResult> update_row(world::Transaction& transaction, Nodes assignments,
                                    Entity entity) {
    const world::World& world = transaction.world();
    std::optional<CutResult> cut;
    for (const Nodes assignment : expressions::trees_of(assignments)) {
        const Node& field = assignment.front();
        const Nodes value = assignment.subspan(1, assignment.size() - 2);
        const Lane lane = widest_lane(assignment.back().type);
        const auto size = number_size(field.stored);
        std::array<std::byte, max_vector_width * sizeof(double)> numbers;
        for (std::size_t part = 0; part < field.width; ++part) {
            Bits result = compute_number(world, entity.slot, value, lane, part);
            run_once(store_kernel(best_instructions(), lane, field.stored), &numbers[part * size],
                     bytes_in(result));
            if (const Rule* rule = cut ? nullptr : integer_bounds(world, field, part)) {
                if (const Exact exact = exact_in(lane, bytes_in(result)); is_cut(*rule, exact)) {
                    cut = {rule, entity, exact};
                }
            }
        }
        const std::uint32_t bytes = field.width * size;
        const world::Values values{.component = field.component,
                                   .offset = field.offset,
                                   .size = bytes,
                                   .data = std::span{numbers}.first(bytes)};
        transaction.set({&entity, 1}, {&values, 1});
    }
    return cut;
}

}  // namespace ecsd::query
