#include "world/updates/program.hpp"

#include <algorithm>
#include <bit>

#include "types/field.hpp"

namespace ecsd::world {
namespace {

/// One block of intermediate values. It is short, so that reading one column overlaps the next.
constexpr std::uint32_t register_bytes = 512;
constexpr std::size_t register_alignment = 64;

std::uint32_t field_bytes(const Operand& field) {
    return Field{.type = field.type}.element_size();
}

/// Whether every value on the way is sure to be of a magnitude below 2^63.
bool fits_int64(const Assignment& assignment) {
    std::vector<unsigned> bits;
    const Term* previous = nullptr;
    for (const Term& term : assignment.terms) {
        const auto right = term.arity() > 0 ? bits.back() : 0;
        const auto left = term.arity() > 1 ? bits[bits.size() - 2] : 0;
        bits.resize(bits.size() - term.arity());
        switch (term.kind) {
            case Term::Kind::field:
                bits.push_back(8 * field_bytes(term.field));
                break;
            case Term::Kind::constant:
                bits.push_back(static_cast<unsigned>(std::bit_width(term.constant)));
                break;
            case Term::Kind::add:
            case Term::Kind::subtract:
                bits.push_back(std::max(left, right) + 1);
                break;
            case Term::Kind::multiply:
                bits.push_back(left + right);
                break;
            case Term::Kind::divide:
                if (previous->kind != Term::Kind::constant || previous->constant == 0) {
                    return false;
                }
                bits.push_back(left);
                break;
            default:
                bits.push_back(std::max(left, right));
        }
        if (bits.back() > 63) {
            return false;
        }
        previous = &term;
    }
    return true;
}

Lane lane_of(const Assignment& assignment) {
    if (assignment.arithmetic == Arithmetic::integer) {
        return fits_int64(assignment) ? Lane::int64 : Lane::int128;
    }
    return assignment.arithmetic == Arithmetic::float32 ? Lane::float32 : Lane::float64;
}

bool adds_a_product(std::span<const Term> terms) {
    return (terms.back().kind == Term::Kind::add || terms.back().kind == Term::Kind::subtract) &&
           terms[terms.size() - 2].kind == Term::Kind::multiply;
}

/// Whether `other` is `first` with every field moved on by `places` of its own size.
bool is_shifted(const Assignment& first, const Assignment& other, std::uint32_t places) {
    const auto follows = [&](const Operand& from, const Operand& to) {
        return to.component == from.component && to.type == from.type &&
               to.offset == from.offset + places * field_bytes(from);
    };
    return first.arithmetic == other.arithmetic && follows(first.target, other.target) &&
           std::ranges::equal(first.terms, other.terms, [&](const Term& from, const Term& to) {
               return from.kind == to.kind && from.constant == to.constant &&
                      (from.kind != Term::Kind::field || follows(from.field, to.field));
           });
}

}  // namespace

Program::Program(std::span<const Assignment> assignments, const Catalog& catalog,
                 Instructions instructions) {
    for (const auto component : components_of(assignments)) {
        inputs_.push_back({component, catalog[component].size()});
    }
    for (const auto& [target, arithmetic, terms] : assignments) {
        Input& input = inputs_[input_of(target)];
        input.written_begin = std::min(input.written_begin, target.offset);
        input.written_end = std::max(input.written_end, target.offset + field_bytes(target));
    }
    while (!assignments.empty()) {
        const auto width = fused_width(assignments);
        stages_.push_back(compile(assignments.front(), width, instructions));
        assignments = assignments.subspan(width);
    }

    const std::size_t bytes = std::size_t{register_count_} * register_bytes;
    auto room = bytes + register_alignment;
    registers_ = std::make_unique_for_overwrite<std::byte[]>(room);
    void* start = registers_.get();
    bases_.resize(inputs_.size());
    bases_.push_back(static_cast<std::byte*>(std::align(register_alignment, bytes, start, room)));
    bases_.push_back(reinterpret_cast<std::byte*>(constants_.data()));
}

std::uint32_t Program::input_of(const Operand& field) const {
    return static_cast<std::uint32_t>(
        std::ranges::lower_bound(inputs_, field.component, {}, &Input::component) -
        inputs_.begin());
}

// Every struct must be covered whole. Then each of the assignments has the same place in all of
// them to itself, and so none can read what another writes.
std::uint32_t Program::fused_width(std::span<const Assignment> assignments) const {
    const Assignment& first = assignments.front();
    const auto width = inputs_[input_of(first.target)].cell_bytes / field_bytes(first.target);
    const auto starts_array = [&](const Operand& field) {
        return field.offset == 0 &&
               inputs_[input_of(field)].cell_bytes == width * field_bytes(field);
    };
    bool fuses = width <= assignments.size() && starts_array(first.target) &&
                 std::ranges::all_of(first.terms, [&](const Term& term) {
                     return term.kind != Term::Kind::field || starts_array(term.field);
                 });
    for (std::uint32_t i = 1; fuses && i < width; ++i) {
        fuses = is_shifted(first, assignments[i], i);
    }
    return fuses ? width : 1;
}

Program::Place Program::place_of(const Operand& field, std::uint32_t width) const {
    const auto input = input_of(field);
    return {input, field.offset, inputs_[input].cell_bytes / width};
}

Program::Place Program::free_register(std::span<const Place> used, Lane lane) {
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
Program::Stage Program::compile(const Assignment& assignment, std::uint32_t width,
                                Instructions instructions) {
    const Lane lane = lane_of(assignment);
    const auto is_lane = [&](const Operand& field) {
        return is_float(field.type) && field_bytes(field) == bytes_of(lane);
    };
    Stage stage{width, register_bytes / bytes_of(lane)};
    std::vector<Place> stack;
    const auto add_pass = [&](Kernel kernel, unsigned arity) {
        const Place out = free_register(stack, lane);
        stage.passes.push_back({kernel, out, stack[stack.size() - arity], stack.back()});
        stack.resize(stack.size() - arity);
        stack.push_back(out);
    };
    for (const Term& term : assignment.terms) {
        if (term.kind == Term::Kind::constant) {
            const auto offset = static_cast<std::uint32_t>(std::span{constants_}.size_bytes());
            stack.push_back({constants_base(), offset, 0});
            constants_.push_back({term.constant, 0});
        } else if (term.kind == Term::Kind::field) {
            stack.push_back(place_of(term.field, width));
            if (!is_lane(term.field)) {
                add_pass(load_kernel(instructions, lane, term.field.type), 1);
            }
        } else {
            add_pass(operator_kernel(instructions, lane, term.kind), term.arity());
        }
    }
    if (!is_lane(assignment.target) || assignment.terms.size() == 1) {
        add_pass(store_kernel(instructions, lane, assignment.target.type), 1);
    }
    const Place target = place_of(assignment.target, width);
    auto& passes = stage.passes;
    if (adds_a_product(assignment.terms) && passes.back().left == target) {
        passes.pop_back();
        passes.back().kernel = accumulate_kernel(instructions, lane, assignment.terms.back().kind);
    }
    passes.back().out = target;
    if (passes.size() == 1) {
        stage.block_lanes = UINT32_MAX;  // It needs no register.
    }
    return stage;
}

void Program::run(std::size_t rows) noexcept {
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

}  // namespace ecsd::world
