#include <vector>

#include "actions.hpp"
#include "description.hpp"
#include "description_codec.hpp"
#include "failure.hpp"
#include "references.hpp"

namespace ecsd::commands {
namespace {

/// An upper bound on what a description takes in a frame.
std::size_t encoded_bytes(const Component& component) {
    constexpr std::size_t per_table = 96;
    std::size_t bytes = 2 * (per_table + component.name.size());
    const auto add = [&](const auto& type, const auto& members) {
        bytes += per_table + type.name.size();
        for (const auto& member : members) {
            bytes += per_table + member.name.size();
        }
    };
    const auto used = used_types(component);
    for (const auto* type : used.structs) {
        add(*type, type->fields);
    }
    for (const auto* type : used.enums) {
        add(*type, type->values);
    }
    return bytes;
}

}  // namespace

void write_descriptions(ReplyWriter& reply, std::span<const Component* const> components,
                        std::uint64_t count) {
    do {
        std::size_t taken = 0;
        std::size_t bytes = 0;
        for (; taken < components.size() && bytes < ReplyWriter::part_bytes; ++taken) {
            bytes += encoded_bytes(*components[taken]);
        }
        auto& builder = reply.prepare(bytes).builder();
        std::vector<flatbuffers::Offset<wire::Component>> tables;
        for (const auto* component : components.first(taken)) {
            tables.push_back(encode_description(builder, *component));
        }
        reply.add(std::exchange(count, 0), wire::CreateDescriptionsDirect(builder, &tables));
        components = components.subspan(taken);
    } while (!components.empty());
}

Result<void> run(Context& context, const wire::Define& command) {
    std::vector<const Component*> components;
    std::uint64_t added = 0;
    for (const auto* table : elements(command.components())) {
        auto component = decode_description(*table);
        ECSD_TRY(component);
        context.decoded_bytes.spend(encoded_bytes(*component));
        const auto definition = context.transaction.define(std::move(*component));
        ECSD_TRY(definition);
        components.push_back(definition->component);
        if (definition->added) {
            context.record.define(*definition->component);
            ++added;
        }
    }
    write_descriptions(context.reply, components, added);
    return {};
}

Result<void> run(Context& context, const wire::Describe& command) {
    const auto names = read_strings(context, command.names());
    ECSD_TRY(names);
    const Catalog& catalog = context.world.catalog();
    std::vector<const Component*> components;
    for (std::size_t i = 0; i < names->size(); ++i) {
        const auto component = catalog.find((*names)[i]);
        ECSD_TRY(component);
        components.push_back(*component);
    }
    for (std::uint32_t id = 0; names->size() == 0 && id < catalog.size(); ++id) {
        components.push_back(&catalog[ComponentId{id}]);
    }
    write_descriptions(context.reply, components, components.size());
    return {};
}

}  // namespace ecsd::commands
