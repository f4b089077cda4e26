#pragma once

#include <ecsd/client.hpp>

#include "values/component_value.hpp"

// Another client may write a value between this one's read and its write. Where the daemon cannot
// be asked to refuse that, the write finds out what it has replaced, and puts it back.
namespace ecsd::inspector {

Promised<RawRows> read_value(Batch& batch, Entity entity, const Component& component);

/// `before` and `after` are from a `read_value` on each side of an edit, in its batch. If the first
/// is not `expected`, this restores it, and refuses with `expectation_failed`.
Result<void> undo_if_overtaken(Client& client, Entity entity, const OwnedValue& expected,
                               const RawRows& before, const RawRows& after);

}  // namespace ecsd::inspector
