#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <ecsd/result.hpp>

#include "cli/terminal/output.hpp"
#include "cli/terminal/progress.hpp"
#include "notation/entity_listing.hpp"

namespace ecsd::cli {

/// A handle in a field that fails `keep` is written as null.
void print_json_lines(const EntityListing& listing, Output& output, Progress progress,
                      const HandleFilter& keep = {});

/// The same as CSV. The components in `leading`, which are lists with commas, come first.
Result<void> print_sheet(const EntityListing& listing, std::span<const std::string> leading,
                         Output& output, Progress progress, const HandleFilter& keep = {});

/// As JSON Lines, or as tables whose cells are cut at `cell_bytes`. For tables it asks `client`
/// which references are stale.
void print_entities(Client& client, const EntityListing& listing, std::size_t cell_bytes,
                    Output& output);

}  // namespace ecsd::cli
