#include <array>

#include <ecsd/event.hpp>

namespace ecsd::events {

std::string_view to_string(Kind kind) {
    constexpr std::array names{"remark",      "start",   "mark",    "define",        "redefine",
                               "undefine",    "spawn",   "despawn", "add",           "set",
                               "remove",      "convert", "rename",  "set_ttl",       "push",
                               "pop",         "trim",    "insert",  "set_at",        "erase_at",
                               "erase_value", "update",  "sample",  "sampled_write", "value",
                               "match",       "already", "unmark",  "revive"};
    static_assert(names.size() == static_cast<std::size_t>(Kind::revive) + 1);
    const auto index = static_cast<std::size_t>(kind);
    return index < names.size() ? names[index] : "unknown";
}

std::span<const std::byte> Values::bytes(std::size_t row) const {
    const std::span all{data};
    if (is_uniform) {
        return all;
    }
    if (component->is_variable()) {
        return all.subspan(offsets[row], offsets[row + 1] - offsets[row]);
    }
    const std::size_t size = field ? field->size() : component->size();
    return all.subspan(row * size, size);
}

std::uint32_t Values::capacity(std::size_t row) const {
    return capacities.empty() ? 0 : capacities[capacities.size() > 1 ? row : 0];
}

Value Values::operator[](std::size_t row) const {
    const auto one = bytes(row);
    return {component, field, {one.begin(), one.end()}, capacity(row)};
}

}  // namespace ecsd::events
