#include "references.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "failure.hpp"
#include "field.hpp"
#include "text.hpp"

namespace ecsd::cli {
namespace {

struct HandleField {
    std::uint32_t offset;
    std::string path;
};

void find_handle_fields(const StructType& type, std::uint32_t start, const std::string& path,
                        std::vector<HandleField>& found) {
    for (const auto& field : type.fields) {
        if (field.type != FieldType::handle && !field.structure) {
            continue;
        }
        for (std::uint32_t i = 0; i < std::max(field.length, 1U); ++i) {
            const auto offset = start + field.offset + i * field.element_size();
            auto inner = field.length == 0 ? fmt::format("{}.{}", path, field.name)
                                           : fmt::format("{}.{}[{}]", path, field.name, i);
            if (field.structure) {
                find_handle_fields(*field.structure, offset, inner, found);
            } else {
                found.push_back({offset, std::move(inner)});
            }
        }
    }
}

class Linker {
public:
    /// `in_world` has an entry for each of the plan's names, if `dangling` is `keep`.
    Linker(ImportPlan& plan, Dangling dangling, std::vector<Entity> in_world)
        : plan_(plan), dangling_(dangling), in_world_(std::move(in_world)) {
        std::uint32_t spawned = 0;
        for (const auto& block : plan.blocks) {
            first_of_block_.push_back(spawned);
            spawned += block.count;
            for (const auto* component : block.components) {
                const auto [fields, added] = fields_.try_emplace(component);
                if (added && component->layout) {
                    find_handle_fields(*component->layout, 0, component->name, *fields);
                }
            }
        }
    }

    Result<void> link_entity(std::size_t number) {
        const auto& location = plan_.entities[number];
        auto& block = plan_.blocks[location.block];
        for (std::size_t i = 0; i < block.components.size(); ++i) {
            const auto* component = block.components[i];
            for (const auto& field : *fields_.find(component)) {
                auto* bytes = &block.columns[i][location.row * component->size() + field.offset];
                const auto linked = link(load<Entity>(bytes));
                if (!linked) {
                    return plan_.error_at(number, failure(linked.error().code, "{}: {}", field.path,
                                                          linked.error().message));
                }
                store(bytes, *linked);
            }
        }
        return {};
    }

private:
    Entity spawned(std::uint32_t number) const {
        const auto& location = plan_.entities[number];
        return pending_entity(first_of_block_[location.block] + location.row);
    }

    Result<Entity> link(Entity written) const {
        const auto* name = is_pending(written) ? &plan_.names[written.slot] : nullptr;
        const auto* number = name != nullptr ? &name->entity : plan_.entity_by_handle.find(written);
        if (number != nullptr && *number != ImportPlan::none) {
            return spawned(*number);
        }
        if (!written || dangling_ == Dangling::null) {
            return Entity{};
        }
        if (dangling_ == Dangling::refuse) {
            return failure(ErrorCode::invalid_argument,
                           "{} is not an entity of this file. Pass --dangling keep if it is one of "
                           "the world, or --dangling null to clear such references",
                           in_quotes(name != nullptr ? name->text : to_string(written)));
        }
        if (name != nullptr && !in_world_[written.slot]) {
            return failure(ErrorCode::unknown_name,
                           "no entity of this file or the world is named {}",
                           in_quotes(name->text));
        }
        return name != nullptr ? in_world_[written.slot] : written;
    }

    ImportPlan& plan_;
    Dangling dangling_;
    std::vector<Entity> in_world_;
    std::vector<std::uint32_t> first_of_block_;
    FlatHashMap<const Component*, std::vector<HandleField>> fields_;
};

}  // namespace

Result<std::vector<Entity>> link_references(ImportPlan& plan, Dangling dangling, Client& client) {
    std::vector<std::string_view> outside;
    for (const auto& name : plan.names) {
        if (dangling == Dangling::keep && name.entity == ImportPlan::none) {
            outside.emplace_back(name.text);
        }
    }
    auto found = look_up_names(client, outside);
    ECSD_TRY(found);
    std::vector<Entity> in_world(outside.empty() ? 0 : plan.names.size());
    for (std::size_t i = 0; i < outside.size(); ++i) {
        in_world[*plan.name_index.find(outside[i])] = (*found)[i];
    }

    Linker linker(plan, dangling, std::move(in_world));
    for (std::size_t number = 0; number < plan.entities.size(); ++number) {
        ECSD_TRY(linker.link_entity(number));
    }
    return found;
}

Result<std::vector<Entity>> look_up_names(Client& client, std::span<const std::string_view> names) {
    std::vector<Entity> entities(names.size());
    if (names.empty()) {
        return entities;
    }
    const auto rows = client.get_raw(names, {.names = true}, IfUnable::skip);
    ECSD_TRY(rows);
    // Rows come in the order of the names, without those that were skipped.
    std::size_t next = 0;
    for (const auto& chunk : rows->chunks) {
        for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
            while (next < names.size() && names[next] != chunk.names[row]) {
                ++next;
            }
            if (next < names.size()) {
                entities[next++] = chunk.entities[row];
            }
        }
    }
    return entities;
}

}  // namespace ecsd::cli
