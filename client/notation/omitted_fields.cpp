#include "notation/omitted_fields.hpp"

#include <cstdint>
#include <optional>

#include <fmt/format.h>

#include "types/field.hpp"

namespace ecsd::cli {
namespace {

Field item_of(const Field& array, std::uint32_t index) {
    Field item = array;
    item.name = fmt::format("{}[{}]", array.name, index);
    item.offset += index * array.element_size();
    item.length = 0;
    return item;
}

Field member_of(const Field& outer, Field member) {
    member.name = outer.name.empty() ? member.name : fmt::format("{}.{}", outer.name, member.name);
    member.offset += outer.offset;
    return member;
}

void add_leaves(const Field& field, std::vector<Field>& leaves) {
    if (field.length != 0) {
        for (std::uint32_t index = 0; index < field.length; ++index) {
            add_leaves(item_of(field, index), leaves);
        }
    } else if (field.structure) {
        for (const Field& member : field.structure->fields) {
            add_leaves(member_of(field, member), leaves);
        }
    } else {
        leaves.push_back(field);
    }
}

void add_omissions(JsonValue json, const Field& field, Omissions& found) {
    const auto given_before = found.given.size();
    const auto omitted_before = found.omitted.size();
    if (field.structure && field.length != 0) {
        std::uint32_t index = 0;
        for (const auto item : json) {
            add_omissions(item, item_of(field, index++), found);
        }
    } else if (field.structure && json.begin() != json.end()) {
        const auto& members = field.structure->fields;
        std::vector<std::optional<JsonValue>> values(members.size());
        for (const auto value : json) {
            values[*find_field(*field.structure, value.key())] = value;
        }
        for (std::size_t i = 0; i < members.size(); ++i) {
            if (values[i]) {
                add_omissions(*values[i], member_of(field, members[i]), found);
            } else {
                add_leaves(member_of(field, members[i]), found.omitted);
            }
        }
    }
    if (found.omitted.size() == omitted_before) {
        found.given.resize(given_before);
        found.given.push_back(field);
    }
}

}  // namespace

Omissions find_omissions(JsonValue json, const Field& field) {
    Omissions found;
    add_omissions(json, field, found);
    return found;
}

}  // namespace ecsd::cli
