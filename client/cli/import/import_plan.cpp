#include "cli/import/import_plan.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "cli/import/sheet_damage.hpp"

namespace ecsd::cli {

void ImportPlan::Values::append(ComponentValue value) {
    data.insert(data.end(), value.bytes.begin(), value.bytes.end());
    if (component->is_variable()) {
        offsets.push_back(static_cast<std::uint32_t>(data.size()));
    }
    if (component->is(CollectionKind::array_ring)) {
        capacities.push_back(value.capacity);
    }
}

std::optional<std::size_t> ImportPlan::Block::column_of(const Component& component) const {
    const auto found = std::ranges::find(columns, &component, &Values::component);
    return found != columns.end() ? std::optional<std::size_t>(found - columns.begin())
                                  : std::nullopt;
}

void ImportPlan::Block::end_row(std::uint32_t name, std::optional<std::chrono::microseconds> ttl) {
    if (name != none) {
        names.resize(count, none);
        names.push_back(name);
    }
    if (ttl) {
        ttls.resize(count);
        ttls.push_back(ttl);
    }
    ++count;
}

std::uint32_t ImportPlan::name_index_of(std::size_t entity) const {
    const auto& [line, block, row] = entities[entity];
    return row < blocks[block].names.size() ? blocks[block].names[row] : none;
}

std::string_view ImportPlan::name_of(std::size_t entity) const {
    const auto index = name_index_of(entity);
    return index != none ? names[index].text : std::string_view{};
}

std::optional<std::chrono::microseconds> ImportPlan::ttl_of(std::size_t entity) const {
    const auto& [line, block, row] = entities[entity];
    return row < blocks[block].ttls.size() ? blocks[block].ttls[row] : std::nullopt;
}

std::uint32_t ImportPlan::entity_meant_by(Entity written) const {
    if (is_pending(written)) {
        return names[written.slot].entity;
    }
    const auto* entity = entity_by_handle.find(written);
    return entity != nullptr ? *entity : none;
}

Result<void> ImportPlan::check_titles(const std::function<bool(std::uint32_t)>& is_added) const {
    for (const auto entity : possible_titles) {
        const auto name = name_index_of(entity);
        if ((name == none || !names[name].is_referred_to) && is_added(entity)) {
            return error_at(entity,
                            failure(ErrorCode::invalid_argument,
                                    "it has only a {}, so it looks like the title of a "
                                    "section. Delete it, or move it to a column headed #. {}",
                                    name == none ? "text" : "name", verbatim_advice));
        }
    }
    return {};
}

std::string ImportPlan::place_of(std::size_t entity) const {
    return fmt::format("{} {}", is_sheet ? "row" : "line", entities[entity].line);
}

Error ImportPlan::error_at(std::uint64_t line, std::size_t entity, const Error& error) const {
    if (is_sheet) {
        return failure(error.code, "{}: row {}: {}", file, line, error.message);
    }
    const bool shares_line = entity > 0 && entities[entity - 1].line == line;
    return failure(error.code, "{}:{}: {}{}", file, line,
                   shares_line ? fmt::format("entity {}: ", entity + 1) : "", error.message);
}

}  // namespace ecsd::cli
