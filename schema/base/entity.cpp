#include <fmt/format.h>

#include <ecsd/entity.hpp>

#include "base/text.hpp"

namespace ecsd {

std::string to_string(Entity entity) {
    return fmt::format("{}v{}", entity.slot, entity.generation);
}

std::optional<Entity> parse_entity(std::string_view text) {
    const auto v = text.find_first_of("vV");
    Entity entity;
    if (v == std::string_view::npos || !parse_whole(text.substr(0, v), entity.slot) ||
        !parse_whole(text.substr(v + 1), entity.generation)) {
        return std::nullopt;
    }
    return entity;
}

}  // namespace ecsd
