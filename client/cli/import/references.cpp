#include "cli/import/references.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "types/field.hpp"
#include "values/value_handles.hpp"

namespace ecsd::cli {
namespace {

/// The way into `field` to the handle at `offset`, such as `[1].to`.
std::string path_within(const Field& field, bool is_list, std::size_t offset) {
    auto path = is_list ? fmt::format("[{}]", offset / field.element_size()) : "";
    offset %= field.element_size();
    if (field.structure) {
        const auto& inner =
            std::ranges::upper_bound(field.structure->fields, offset, {}, &Field::offset)[-1];
        path += fmt::format(".{}{}", inner.name,
                            path_within(inner, inner.length != 0, offset - inner.offset));
    }
    return path;
}

/// A document's name stands for all of its handles.
std::string path_to_handle(const Component& component, std::size_t offset) {
    if (component.kind == ComponentKind::collection) {
        return fmt::format("{}.{}{}", component.name, component.element.name,
                           path_within(component.element, true, offset));
    }
    return component.name +
           (component.layout ? path_within(whole_value(component), false, offset) : "");
}

class Linker {
public:
    /// `in_world` has an entry for each of the plan's names, if any was looked up.
    Linker(ImportPlan& plan, Dangling dangling, std::vector<Entity> in_world)
        : plan_(plan), dangling_(dangling), in_world_(std::move(in_world)) {
        std::uint32_t spawned = 0;
        for (const auto& block : plan.blocks) {
            first_of_block_.push_back(spawned);
            spawned += block.count;
            for (const auto& column : block.columns) {
                if (const auto [has, added] = has_handles_.try_emplace(column.component); added) {
                    *has = has_handles(*column.component);
                }
            }
        }
    }

    Result<void> link_entity(std::size_t number) {
        const auto& location = plan_.entities[number];
        for (auto& column : plan_.blocks[location.block].columns) {
            if (!*has_handles_.find(column.component)) {
                continue;
            }
            const auto linked = rewrite_handles(*column.component, column.row(location.row),
                                                [this](Entity written) { return link(written); });
            if (!linked) {
                return plan_.error_at(number, linked.error());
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
        if (const auto number = plan_.entity_meant_by(written); number != ImportPlan::none) {
            return spawned(number);
        }
        if (name != nullptr && !in_world_.empty() && in_world_[written.slot]) {
            return in_world_[written.slot];
        }
        if (!written || dangling_ == Dangling::null) {
            return Entity{};
        }
        if (name != nullptr && !in_world_.empty()) {
            return nobody_named(name->text);
        }
        if (dangling_ == Dangling::refuse) {
            return leaves_the_file(name != nullptr ? name->text : to_string(written));
        }
        return written;
    }

    ImportPlan& plan_;
    Dangling dangling_;
    std::vector<Entity> in_world_;
    std::vector<std::uint32_t> first_of_block_;
    FlatHashMap<const Component*, bool> has_handles_;
};

}  // namespace

Result<void> rewrite_handles(const Component& component, std::span<std::byte> value,
                             const std::function<Result<Entity>(Entity)>& rewrite) {
    Result<void> outcome;
    const auto visit = [&](std::byte* handle) {
        if (!outcome) {
            return;
        }
        if (const auto linked = rewrite(load<Entity>(handle))) {
            store(handle, *linked);
        } else {
            outcome = at_place(path_to_handle(component, handle - value.data()), linked.error());
        }
    };
    // By reference, so that no `std::function` allocates for each value.
    for_each_handle(component, value, std::cref(visit));
    return outcome;
}

Error leaves_the_file(std::string_view reference) {
    return failure(ErrorCode::invalid_argument,
                   "{} is not an entity of this file. Pass --dangling keep if it is one of the "
                   "world, or --dangling null to clear such references",
                   in_quotes(reference));
}

Error nobody_named(std::string_view name) {
    return failure(ErrorCode::unknown_name, "no entity of this file or the world is named {}",
                   in_quotes(name));
}

Result<std::vector<Entity>> link_references(ImportPlan& plan, Dangling dangling, Client& client) {
    std::vector<std::string_view> outside;
    for (const auto& name : plan.names) {
        if ((plan.is_sheet || dangling == Dangling::keep) && name.entity == ImportPlan::none) {
            outside.emplace_back(name.text);
        }
    }
    auto found = look_up_names(client, outside);
    ECSD_TRY(found);
    std::vector<Entity> in_world(outside.empty() ? 0 : plan.names.size());
    for (std::size_t i = 0; i < outside.size(); ++i) {
        in_world[*plan.name_index.find(outside[i])] = (*found)[i];
    }

    std::erase(*found, Entity{});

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
