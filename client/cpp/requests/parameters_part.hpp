#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <ecsd/parameter.hpp>
#include <ecsd/result.hpp>

#include "cpp/requests/command_parts.hpp"
#include "cpp/requests/request_frame.hpp"

namespace ecsd::detail {

/// Adds those that the command does not have yet. A name cannot have two values.
Result<void> add_parameters(std::span<const Parameter> parameters, Cost& cost);

/// Makes the pieces of an update of listed targets do what one command would: each takes its own
/// share of a list that has a value for each target. If they cannot, the update must stay whole.
/// `room` is what a frame has for one command.
void prepare_to_cut(std::string_view assignments, std::size_t room, Cost& cost);

ParameterTables write_parameters(const Cost& cost, Run run, RequestFrameBuilder& frame);

}  // namespace ecsd::detail
