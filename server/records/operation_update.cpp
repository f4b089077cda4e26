#include "records/operation_update.hpp"

#include <algorithm>

#include "base/protocol_limits.hpp"
#include "types/field.hpp"

namespace ecsd::records {
namespace {

/// At each level of nesting, a sum, a product and a call may each hold a value.
constexpr std::size_t max_pending_values = 4 * max_expression_depth;

bool assignment_fits(const Catalog& catalog, const Assignment& assignment) {
    const auto field_fits = [&](const Operand& field) {
        return is_struct_field(catalog, field) && field.type != FieldType::boolean &&
               (assignment.arithmetic == Arithmetic::float64 ||
                (assignment.arithmetic == Arithmetic::float32 &&
                 field.type == FieldType::float32) ||
                (assignment.arithmetic == Arithmetic::integer && is_integer(field.type)));
    };
    std::size_t pending = 0;
    for (const Term& term : assignment.terms) {
        if (term.arity() > pending || pending > max_pending_values ||
            (term.kind == Term::Kind::field && !field_fits(term.field))) {
            return false;
        }
        pending = pending - term.arity() + 1;
    }
    return pending == 1 && field_fits(assignment.target);
}

}  // namespace

void Assignments::write(ByteWriter& out) const {
    out.count(list.size());
    for (const auto& [target, arithmetic, terms] : list) {
        write_operand(out, target);
        out.put(arithmetic);
        out.count(terms.size());
        for (const Term& term : terms) {
            out.put(term.kind);
            if (term.kind == Term::Kind::field) {
                write_operand(out, term.field);
            } else if (term.kind == Term::Kind::constant) {
                out.put(term.constant);
            }
        }
    }
    out.text(text);
}

Assignments Assignments::read(ByteReader& in) {
    Assignments assignments;
    for (auto left = in.count(1); left > 0 && in.ok(); --left) {
        Assignment assignment{read_operand(in), in.get<Arithmetic>()};
        for (auto terms = in.count(1); terms > 0 && in.ok(); --terms) {
            Term& term = assignment.terms.emplace_back(Term{in.get<Term::Kind>()});
            if (term.kind == Term::Kind::field) {
                term.field = read_operand(in);
            } else if (term.kind == Term::Kind::constant) {
                term.constant = in.get<std::uint64_t>();
            }
        }
        assignments.list.push_back(std::move(assignment));
    }
    assignments.text = in.text();
    return assignments;
}

bool Assignments::fits(const Catalog& catalog) const {
    return !list.empty() && std::ranges::all_of(list, [&](const Assignment& assignment) {
        return assignment_fits(catalog, assignment);
    });
}

world::Filter update_filter(const world::World& world, const FilterSpec& spec,
                            const Assignments& assignments) {
    auto filter = spec.in(world);
    for (const auto component : components_of(assignments.list)) {
        filter.require(component);
    }
    return filter;
}

Matches find_matches(const world::World& world, const world::Filter& filter, world::Budget& work) {
    Matches matches{world::Runs(world.memory())};
    filter.for_each_run(work, [&](const world::Run& run) {
        matches.runs.push_back(run);
        matches.count += run.count;
        return true;
    });
    return matches;
}

}  // namespace ecsd::records
