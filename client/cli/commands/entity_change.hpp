#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/client.hpp>

#include "cli/flags/arguments.hpp"
#include "cli/terminal/output.hpp"
#include "json/value_reader.hpp"

// What the commands on listed entities share: `--if` and `--skip`.
namespace ecsd::cli {

void expect_condition(Batch& batch, const Target& target, const Arguments& arguments);

IfUnable if_unable(const Arguments& arguments);

/// An entity as it was typed, and why `--skip` passed over it.
struct SkippedOperand {
    std::string entity;
    ErrorCode reason;
};

void print_skipped(const std::vector<SkippedOperand>& skipped, Output& output);

/// For a command on the first operand: says so if that was skipped, and returns whether it was.
bool report_skipped(const std::vector<Skipped>& skipped, const Arguments& arguments,
                    Output& output);

/// A command targets handles or names, so a mix takes two.
struct MixedTargets {
    std::vector<Entity> handles;
    std::vector<std::string_view> names;

    std::vector<SkippedOperand> skipped(const Applied& by_handle, const Applied& by_name) const;
};

/// ENTITY operands, which it views. It refuses `--if` together with `--skip`.
Result<MixedTargets> parse_targets(std::span<const std::string> operands,
                                   const Arguments& arguments);

/// Adds commands for a target, and gives the one that may skip it.
using AddChange = std::function<Result<Promised<Applied>>(Batch&, const Target&)>;

/// Runs a change on the first operand, under `--if`, and says so if it was skipped.
Result<void> change_entity(Client& client, const Arguments& arguments, Output& output,
                           const AddChange& add);

}  // namespace ecsd::cli
