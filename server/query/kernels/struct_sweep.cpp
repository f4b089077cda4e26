#include "query/kernels/struct_sweep.hpp"

#include <algorithm>

#include "query/kernels/magnitude.hpp"
#include "query/planner/needs.hpp"
#include "types/field.hpp"

namespace ecsd::query {
namespace {

/// One block of intermediate values. It is short, so that reading one column overlaps the next.
constexpr std::uint32_t register_bytes = 512;
constexpr std::size_t register_alignment = 64;

std::uint32_t number_bytes(const Node& field) {
    return Field{.type = field.stored}.element_size();
}

Nodes value_of(Nodes assignment) {
    return assignment.subspan(1, assignment.size() - 2);
}

/// Whether the fields' types alone show that an `int64` holds every value on the way.
bool is_surely_narrow(Nodes value) {
    SmallList<unsigned, 8> magnitudes;
    for (const Node& node : value) {
        if (const Node* divisor = node.op == Op::divide ? &node - 1 : nullptr;
            divisor != nullptr && (divisor->op != Op::constant || divisor->bits == Bits{})) {
            return false;
        }
        const auto first = magnitudes.size() - node.arity;
        const auto bits = node.op == Op::read ? 8 * number_bytes(node)
                          : node.op == Op::constant
                              ? magnitude_of(load<Int128>(node.bits.data()))
                              : magnitude_after(node.op, magnitudes[first], magnitudes.back());
        if (bits > most_narrow_bits) {
            return false;
        }
        magnitudes.resize(first);
        magnitudes.push_back(bits);
    }
    return true;
}

Lane lane_for(Nodes assignment) {
    if (assignment.back().type == Type::integer) {
        return is_surely_narrow(value_of(assignment)) ? Lane::int64 : Lane::int128;
    }
    return assignment.back().type == Type::float32 ? Lane::float32 : Lane::float64;
}

bool adds_a_product(Nodes value) {
    return (value.back().op == Op::add || value.back().op == Op::subtract) &&
           value[value.size() - 2].op == Op::multiply;
}

/// Whether `other` is `first` with every field moved on by `places` of its own size.
bool is_shifted(Nodes first, Nodes other, std::uint32_t places) {
    return std::ranges::equal(first, other, [&](const Node& from, const Node& to) {
        return from.op == to.op && from.type == to.type && from.width == to.width &&
               from.bits == to.bits && from.component == to.component && from.stored == to.stored &&
               (from.op != Op::read || to.offset == from.offset + places * number_bytes(from));
    });
}

}  // namespace

StructSweep::StructSweep(Nodes assignments, const Catalog& catalog, Instructions instructions)
    : instructions_(instructions), cost_(cost_of(assignments)) {
    for (const auto component : components_needed(assignments)) {
        inputs_.push_back({component, catalog[component].size()});
    }
    const auto trees = expressions::trees_of(assignments);
    for (const Nodes assignment : trees) {
        const Node& target = assignment.front();
        Input& input = inputs_[input_of(target)];
        input.written_begin = std::min(input.written_begin, target.offset);
        input.written_end =
            std::max(input.written_end, target.offset + target.width * number_bytes(target));
    }
    for (std::span<const Nodes> rest = trees; !rest.empty();) {
        const std::uint32_t parts = rest.front().front().width;
        const auto width = fused_width(rest);
        for (std::uint32_t part = 0; part < parts; part += width) {
            stages_.push_back(compile(rest.front(), width, part));
        }
        rest = rest.subspan(parts == 1 ? width : 1);
    }

    const std::size_t bytes = std::size_t{register_count_} * register_bytes;
    auto room = bytes + register_alignment;
    registers_ = std::make_unique_for_overwrite<std::byte[]>(room);
    void* start = registers_.get();
    bases_.resize(inputs_.size());
    bases_.push_back(static_cast<std::byte*>(std::align(register_alignment, bytes, start, room)));
    bases_.push_back(reinterpret_cast<std::byte*>(constants_.data()));
}

std::uint32_t StructSweep::input_of(const Node& field) const {
    return static_cast<std::uint32_t>(
        std::ranges::lower_bound(inputs_, field.component, {}, &Input::component) -
        inputs_.begin());
}

// Every struct must be covered whole. Then each number has the same place in all of them to itself,
// and so none can read what another writes.
std::uint32_t StructSweep::fused_width(std::span<const Nodes> assignments) const {
    const Nodes first = assignments.front();
    const Node& target = first.front();
    const auto width = inputs_[input_of(target)].cell_bytes / number_bytes(target);
    bool fuses = std::ranges::all_of(first, [&](const Node& node) {
        return node.op != Op::read ||
               (node.offset == 0 && node.width == target.width &&
                inputs_[input_of(node)].cell_bytes == width * number_bytes(node));
    });
    if (target.width > 1) {
        return fuses && target.width == width ? width : 1;
    }
    for (std::uint32_t i = 1; fuses && i < width; ++i) {
        fuses = i < assignments.size() && is_shifted(first, assignments[i], i);
    }
    return fuses ? width : 1;
}

StructSweep::Place StructSweep::free_register(std::span<const Place> used, Lane lane) {
    Place place{registers_base(), 0, bytes_of(lane)};
    while (std::ranges::any_of(used, [&](const Place& other) {
        return other.base == place.base && other.offset == place.offset;
    })) {
        place.offset += register_bytes;
    }
    register_count_ = std::max(register_count_, place.offset / register_bytes + 1);
    return place;
}

// Fields that are of the lanes' own type are read, and written, where they lie.
StructSweep::Stage StructSweep::compile(Nodes assignment, std::uint32_t width, std::uint32_t part) {
    const Lane lane = lane_for(assignment);
    const Nodes value = value_of(assignment);
    const auto is_lane = [&](const Node& field) {
        return is_float(field.stored) && number_bytes(field) == bytes_of(lane);
    };
    const auto place_of = [&](const Node& field) {
        const auto input = input_of(field);
        return Place{input, field.offset + (field.width > 1 ? part * number_bytes(field) : 0),
                     inputs_[input].cell_bytes / width};
    };
    Stage stage{width, register_bytes / bytes_of(lane)};
    SmallList<Place, 8> stack;
    const auto add_pass = [&](Kernel kernel, unsigned arity) {
        const Place out = free_register(stack, lane);
        stage.passes.push_back({kernel, out, stack[stack.size() - arity], stack.back()});
        stack.resize(stack.size() - arity);
        stack.push_back(out);
    };
    for (const Node& node : value) {
        if (node.op == Op::constant) {
            const auto offset = static_cast<std::uint32_t>(std::span{constants_}.size_bytes());
            stack.push_back({constants_base(), offset, 0});
            constants_.push_back(node.bits);
        } else if (node.op == Op::read) {
            stack.push_back(place_of(node));
            if (!is_lane(node)) {
                add_pass(load_kernel(instructions_, lane, node.stored), 1);
            }
        } else {
            add_pass(operator_kernel(instructions_, lane, node.op), node.arity);
        }
    }
    if (!is_lane(assignment.front()) || value.size() == 1) {
        add_pass(store_kernel(instructions_, lane, assignment.front().stored), 1);
    }
    const Place target = place_of(assignment.front());
    auto& passes = stage.passes;
    if (adds_a_product(value) && passes.back().left == target) {
        passes.pop_back();
        passes.back().kernel = accumulate_kernel(instructions_, lane, value.back().op);
    }
    passes.back().out = target;
    if (passes.size() == 1) {
        stage.block_lanes = UINT32_MAX;  // It needs no register.
    }
    return stage;
}

void StructSweep::run(std::size_t rows) noexcept {
    for (const Stage& stage : stages_) {
        const auto lanes = rows * stage.width;
        for (std::size_t done = 0; done < lanes; done += stage.block_lanes) {
            const auto address = [&](const Place& place) {
                const auto skipped = place.base == registers_base() ? 0 : done * place.step;
                return bases_[place.base] + place.offset + skipped;
            };
            const auto count = std::min<std::size_t>(stage.block_lanes, lanes - done);
            for (const auto& [kernel, out, left, right] : stage.passes) {
                kernel({address(out), address(left), address(right), out.step, left.step,
                        right.step, count});
            }
        }
    }
}

}  // namespace ecsd::query
