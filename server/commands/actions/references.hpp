#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "commands/context.hpp"
#include "records/formulas/filter_spec.hpp"
#include "wire/wire_view.hpp"

// From what a command says to what the world holds, or else to the reason why not.

namespace ecsd::commands {

using ComponentRefs = flatbuffers::Vector<const wire::ComponentRef*>;

inline wire::ComponentRef ref_of(const Component& component) {
    return {index_of(component.id), component.revision};
}

/// What a command wants a component for.
enum class Use : std::uint8_t { read, write };

/// Each refuses a definition of another kind, and one that the token may not use so.
Result<const Component*> find_component(const Context& context, const wire::ComponentRef* ref,
                                        Use use);
Result<const Component*> find_collection(const Context& context, const wire::ComponentRef* ref,
                                         Use use);
Result<const Component*> find_template(const Context& context, const wire::ComponentRef* ref);
Result<records::ComponentList> find_components(Context& context, const ComponentRefs* refs,
                                               Use use);

Result<Entity> find_named(const Context& context, std::string_view name);

Result<StringsView> read_strings(Context& context, const wire::Strings* strings);
/// Refuses them unless there is one for each of `count` entities.
Result<StringsView> read_names(Context& context, const wire::Strings* strings, std::size_t count);

template <class T>
world::Numbers<T> read_numbers(Context& context, const flatbuffers::Vector<T>* numbers) {
    const auto& list = elements(numbers);
    context.decoded_bytes.spend(list.size() * sizeof(T));
    return {std::as_bytes(std::span{list.Data(), list.size() * sizeof(T)})};
}

Result<void> check_one_or_each(std::size_t given, std::size_t entities, std::string_view what);

/// The refusal of a filter as the target of something that each entity has its own of.
Error per_entity_for_filter(std::string_view what);

/// This many bytes are moved or compared in the time that a test takes for a row.
inline constexpr std::size_t compared_bytes_per_row = 64;

/// Which of the three ways a handle that is not live is bad.
ErrorCode bad_handle_code(const world::World& world, Entity entity);
Error bad_handle_error(const Context& context, Entity entity);

/// A live entity, for a message: `12v3 ("hero")`.
std::string label_with_name(const world::World& world, Entity entity);
/// The same, with its name only if the token may see names.
std::string entity_label(const Context& context, Entity entity);

}  // namespace ecsd::commands
