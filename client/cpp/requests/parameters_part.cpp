#include "cpp/requests/parameters_part.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <ecsd/small_list.hpp>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "cpp/requests/assignment_outline.hpp"
#include "types/parameters.hpp"

namespace ecsd::detail {
namespace {

/// A vector counts as one.
std::size_t item_count(const Parameter& list) {
    return value_count(list) / list.width;
}

std::size_t value_bytes_of(const Parameter& parameter) {
    return parameter.data.size() + parameter.offsets.size() * sizeof(std::uint32_t);
}

void charge_to_rows(const Parameter& list, Cost& cost) {
    cost.fixed_bytes -= value_bytes_of(list);
    if (!list.is_text) {
        cost.row_bytes += list.data.size() / cost.rows;
        return;
    }
    cost.extra_bytes.resize(cost.rows);
    for (std::size_t row = 0; row < cost.rows; ++row) {
        cost.extra_bytes[row] += sizeof(std::uint32_t) + value_at(list, row).size();
    }
}

Parameter share_of(const Parameter& list, Run run) {
    Parameter share;
    share.name = list.name;
    share.type = list.type;
    share.is_text = list.is_text;
    share.is_list = true;
    share.width = list.width;
    share.as_typed = list.as_typed;
    if (list.is_text) {
        const std::uint32_t start = list.offsets[run.first];
        share.data = list.data.substr(start, list.offsets[run.end()] - start);
        for (std::size_t row = run.first; row <= run.end(); ++row) {
            share.offsets.push_back(list.offsets[row] - start);
        }
    } else {
        const std::size_t bytes = list.data.size() / item_count(list);
        share.data = list.data.substr(run.first * bytes, run.count * bytes);
    }
    return share;
}

}  // namespace

Result<void> add_parameters(std::span<const Parameter> parameters, Cost& cost) {
    ECSD_TRY(check_parameters(parameters));
    for (const Parameter& parameter : parameters) {
        const auto same = std::ranges::find_if(cost.parameters, [&](const CommandParameter& known) {
            return known.given->name == parameter.name;
        });
        if (same == cost.parameters.end()) {
            cost.parameters.push_back({&parameter});
            cost.fixed_bytes += Cost::table_bytes + parameter.name.size() +
                                value_bytes_of(parameter) +
                                (parameter.as_typed ? parameter.as_typed->size() : 0);
            // Each piece repeats it.
            cost.cut_reluctantly = cost.cut_reluctantly || parameter.is_list;
        } else if (*same->given != parameter) {
            return failure(ErrorCode::invalid_argument,
                           "the parameter ${} is given twice, with different values or types",
                           parameter.name);
        }
    }
    return {};
}

void prepare_to_cut(std::string_view assignments, std::size_t room, Cost& cost) {
    const AssignmentOutline outline = outline_of(assignments);
    bool may_have_vectors = false;
    for (CommandParameter& parameter : cost.parameters) {
        const Parameter& list = *parameter.given;
        if (!list.is_list || !outline.values.contains(list.name)) {
            continue;
        }
        if (item_count(list) <= max_vector_width) {
            may_have_vectors = true;
        } else if (item_count(list) != cost.rows) {
            cost.why_whole = fmt::format("${} has {} values for {} targets", list.name,
                                         item_count(list), cost.rows);
        } else if (outline.searched.contains(list.name)) {
            cost.why_whole = fmt::format(
                R"(${} is both a list after "in" and a value for each target)", list.name);
        } else {
            parameter.is_per_row = true;
            charge_to_rows(list, cost);
        }
    }
    // In pieces as short as a vector, a list of the wrong length could pass for their values.
    if (may_have_vectors &&
        cost.fixed_bytes + (max_vector_width + 1) * cost.widest_row_bytes() > room) {
        cost.why_whole = "its parameters leave too little room for its targets";
    }
    if (outline.reads_others) {
        cost.why_whole = "what it reads or writes in other entities would then differ";
    }
}

ParameterTables write_parameters(const Cost& cost, Run run, RequestFrameBuilder& frame) {
    SmallList<Offset<wire::Parameter>, 4> tables;
    for (const auto& [given, is_per_row] : cost.parameters) {
        tables.push_back(is_per_row && run.count < cost.rows
                             ? encode_parameter(frame.builder(), share_of(*given, run))
                             : encode_parameter(frame.builder(), *given));
    }
    return tables.empty() ? 0 : frame.builder().CreateVector(tables.data(), tables.size());
}

}  // namespace ecsd::detail
