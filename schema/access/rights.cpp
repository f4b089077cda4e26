#include "access/rights.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::access {

std::string_view to_string(Right right) {
    constexpr std::array<std::string_view, every_right.size()> words{
        "spawn", "despawn", "names", "schema", "history", "log", "admin"};
    return words.at(static_cast<std::size_t>(right));
}

std::optional<Right> right_named(std::string_view word) {
    for (const Right right : every_right) {
        if (to_string(right) == word) {
            return right;
        }
    }
    return std::nullopt;
}

bool ComponentNames::has(const Component& component) const {
    return all || std::ranges::any_of(names, [&](const std::string& name) {
               return name == component.name || (!name.empty() && name == component.short_name);
           });
}

bool Rights::can_change() const {
    using enum Right;
    return write.all || !write.names.empty() || may.has(spawn) || may.has(despawn) ||
           may.has(schema) || may.has(admin);
}

Rights all_rights(std::string token) {
    return {std::move(token), {.all = true}, {.all = true}, RightSet::all()};
}

Rights read_only_rights() {
    return {std::string(read_only_token), {.all = true}, {}, {Right::names, Right::log}};
}

const SharedRights& unrestricted() {
    static const SharedRights rights = std::make_shared<const Rights>(all_rights({}));
    return rights;
}

}  // namespace ecsd::access
