#include "json/given_paths.hpp"

#include <map>

#include <fmt/format.h>

#include "types/field.hpp"

namespace ecsd {
namespace {

/// `length` is that of an array of `type`, or 0. A null `type` is no struct, and so is given whole.
void add_given_paths(JsonValue json, const StructType* type, std::uint32_t length,
                     const std::string& path, std::vector<std::string>& paths) {
    const auto first = paths.size();
    std::size_t whole_parts = 0;
    const auto add = [&](JsonValue part, const StructType* part_type, std::uint32_t part_length,
                         const std::string& part_path) {
        add_given_paths(part, part_type, part_length, part_path, paths);
        whole_parts += !paths.empty() && paths.back() == part_path ? 1U : 0U;
    };
    if (type != nullptr && length != 0) {
        std::size_t index = 0;
        for (const auto element : json) {
            add(element, type, 0, fmt::format("{}[{}]", path, index++));
        }
    } else if (type != nullptr) {
        std::map<std::size_t, JsonValue> members;
        for (const auto member : json) {
            members.emplace(*find_field(*type, member.key()), member);
        }
        for (const auto& [index, member] : members) {
            const Field& field = type->fields[index];
            add(member, field.structure.get(), field.length,
                path.empty() ? field.name : fmt::format("{}.{}", path, field.name));
        }
    }
    if (type == nullptr || whole_parts == (length != 0 ? length : type->fields.size())) {
        paths.resize(first);
        paths.push_back(path);
    }
}

}  // namespace

std::vector<std::string> given_paths(JsonValue json, const StructType& type) {
    std::vector<std::string> paths;
    add_given_paths(json, &type, 0, {}, paths);
    return paths;
}

}  // namespace ecsd
