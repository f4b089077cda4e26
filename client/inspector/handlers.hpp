#pragma once

#include <ecsd/client.hpp>

#include "http/http_server.hpp"
#include "types/catalog.hpp"

// What the page asks for; web/core/types.js has the shapes of the answers. A query is the
// parameters `with`, `without` and `where`, as for `ecsctl query`, and `params`, which has a line
// for each `--param`.
namespace ecsd::inspector {

/// A connection, and its server's components as of a moment ago.
struct World {
    Client& client;
    const Catalog& catalog;
};

using Handler = Result<http::Response> (*)(World, const http::Request&);

/// How many entities match a query, and `limit` of them from `offset`, with their values cut short.
/// If the entity `around` is a match, they are those around it. `sort` is the text of a
/// `SortKey`, with `-` before it to descend.
Result<http::Response> read_rows(World world, const http::Request& request);

/// All of those entities as a CSV file, with whole values. The components in `columns` come first.
Result<http::Response> download_rows(World world, const http::Request& request);

/// All of `entity`, but of its collections only the `ranges`, or else their start.
Result<http::Response> read_entity(World world, const http::Request& request);

/// For each handle in the body: its entity's name, or why it has no entity. With `absent`, only the
/// living are told of, and the daemon is not given the others.
Result<http::Response> read_links(World world, const http::Request& request);

/// For each relation that points at the handle `entity`: how many entities do, and the first few.
Result<http::Response> read_holders(World world, const http::Request& request);

/// What else a despawn of the handle `entity` would do. It changes nothing.
Result<http::Response> read_despawn_preview(World world, const http::Request& request);

/// The fields `x` and `y` of a query's matches, with trails unless `trails` is `off`. If there are
/// too many to send them all, `box` narrows them to those in view. The entity `centre` is placed
/// too, whether or not it matches.
Result<http::Response> read_plot(World world, const http::Request& request);

/// Does to `entity` what the ecsctl command `action` does, with the body as its operand. The
/// action `add` gives it a component that it lacks. For `set`, `erase` and `remove`, a first line
/// says what was seen: a value as for `expect_value`, or `COMPONENT#FINGERPRINT`. `rename` has the
/// old `name`. The answer is the entity as the edit leaves it.
Result<http::Response> edit_entity(World world, const http::Request& request);

/// From the template in the body, if there is one.
Result<http::Response> spawn_entity(World world, const http::Request& request);

/// Moves a replayed world by `step`, or else to the moment in the body.
Result<http::Response> seek_moment(World world, const http::Request& request);

}  // namespace ecsd::inspector
