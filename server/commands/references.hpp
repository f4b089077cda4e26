#pragma once

#include <string>
#include <string_view>

#include <ecsd/small_list.hpp>

#include "context.hpp"
#include "filter.hpp"
#include "wire_view.hpp"

// From what a command says to what the world holds, or else to the reason why not.

namespace ecsd::commands {

using ComponentList = SmallList<ComponentId, 8>;
using ComponentRefs = flatbuffers::Vector<const wire::ComponentRef*>;

Result<const Component*> find_component(const Context& context, const wire::ComponentRef* ref);
Result<ComponentList> find_components(Context& context, const ComponentRefs* refs);

Result<Entity> find_named(const Context& context, std::string_view name);

Result<StringsView> read_strings(Context& context, const wire::Strings* strings);

/// An absent filter matches everything.
Result<world::Filter> read_filter(Context& context, const wire::Filter* filter);

/// Which of the three ways a handle that is not live is bad.
ErrorCode bad_handle_code(const world::World& world, Entity entity);
Error bad_handle_error(const Context& context, Entity entity);

/// A live entity, for a message: `12v3 ("hero")`.
std::string entity_label(const world::World& world, Entity entity);

}  // namespace ecsd::commands
