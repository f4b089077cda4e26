#pragma once

#include <string>

#include "fuzz/mutation/message_tree.hpp"

namespace ecsd::fuzz {

/// Changes one field, at any depth. It may take the value that the field has in `donor`.
void mutate_tree(Tree& tree, Tree donor, Random& random);

/// Mostly changes fields, so that the frames still pass the verifier; sometimes their order, or
/// their bytes.
void mutate_frames(std::string& stream, const Inputs& seeds, Random& random);

}  // namespace ecsd::fuzz
