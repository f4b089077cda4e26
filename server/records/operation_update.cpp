#include "records/operation_update.hpp"

#include <utility>

#include "query/planner/needs.hpp"
#include "records/formulas/expression_codec.hpp"
#include "records/formulas/version_1_formulas.hpp"
#include "types/parameters.hpp"

namespace ecsd::records {
namespace {

constexpr std::size_t least_parameter_bytes = 16;

void write_parameter(ByteWriter& out, const Parameter& parameter) {
    out.text(parameter.name);
    out.put(parameter.type);
    out.put(std::uint8_t{parameter.is_text});
    out.put(std::uint8_t{parameter.is_list});
    out.put(static_cast<std::uint8_t>(parameter.width));
    out.text(parameter.data);
    out.count(parameter.offsets.size());
    out.raw(std::as_bytes(std::span{parameter.offsets}));
}

Parameter read_parameter(ByteReader& in) {
    Parameter parameter;
    parameter.name = in.text();
    parameter.type = in.get<FieldType>();
    parameter.is_text = in.flag();
    parameter.is_list = in.flag();
    parameter.width = in.get<std::uint8_t>();
    parameter.data = in.text();
    for (auto left = in.count(sizeof(std::uint32_t)); left > 0; --left) {
        parameter.offsets.push_back(in.get<std::uint32_t>());
    }
    return parameter;
}

}  // namespace

void Assignments::write(ByteWriter& out) const {
    write_expression(out, trees);
    out.text(text);
    out.count(parameters.size());
    for (const Parameter& parameter : parameters) {
        write_parameter(out, parameter);
    }
}

Assignments Assignments::read(ByteReader& in, FormulaForm form, Parameters& room) {
    Assignments assignments;
    assignments.trees =
        form == FormulaForm::trees ? read_expression(in) : read_version_1_assignments(in);
    assignments.text = in.text();
    room.clear();
    for (auto left = form == FormulaForm::trees ? in.count(least_parameter_bytes) : 0;
         left > 0 && in.ok(); --left) {
        room.push_back(read_parameter(in));
    }
    if (!check_parameters(room)) {
        in.fail();
    }
    assignments.parameters = room;
    return assignments;
}

void Assignments::skip_parameters(ByteReader& in) {
    // The type, two flags and the width.
    constexpr std::size_t fixed_bytes = 4;
    for (auto left = in.count(least_parameter_bytes); left > 0 && in.ok(); --left) {
        in.text();
        in.raw(fixed_bytes);
        in.text();
        in.raw(in.count(sizeof(std::uint32_t)) * sizeof(std::uint32_t));
    }
}

query::Filter narrowed_for(query::Nodes assignments, query::Filter filter) {
    for (const auto component : query::components_needed(assignments)) {
        filter.require(component);
    }
    return filter;
}

Matches Matches::of(query::Filter filter, query::Nodes assignments, const world::World& world,
                    world::Budget& work) {
    Matches matches{world::Runs(world.memory())};
    narrowed_for(assignments, std::move(filter)).for_each_run(work, [&](const world::Run& run) {
        matches.runs.push_back(run);
        matches.count += run.count;
        return true;
    });
    return matches;
}

std::vector<Entity> Matches::entities(const world::World& world) const {
    std::vector<Entity> list(count);
    world.handles_of(runs, list.data());
    return list;
}

}  // namespace ecsd::records
