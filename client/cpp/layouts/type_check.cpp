#include "cpp/layouts/type_check.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "cpp/layouts/layout_check.hpp"
#include "types/field.hpp"

namespace ecsd::detail {
namespace {

std::string how_to_waive(const TypeInfo& ours) {
    return fmt::format(
        "to use it unchecked, write `template <> inline constexpr bool ecsd::unchecked_layout<{}> "
        "= true;`",
        ours.cpp_name());
}

Error cannot_check(const TypeInfo& ours, std::string_view path) {
    return failure(ErrorCode::layout_mismatch,
                   "the fields of the C++ type {} cannot be checked against {}. Generate it with "
                   "`flatc --reflect-names`{}; or, {}",
                   ours.cpp_name(), path,
                   ours.size == 0 ? ""
                                  : fmt::format(", or make it a plain struct of up to {} public "
                                                "members, with no constructor, union or bit-field",
                                                max_aggregate_members),
                   how_to_waive(ours));
}

Error plain_type_differs(const TypeInfo& ours, std::string_view path, std::string_view on_server,
                         std::string_view here) {
    return failure(
        ErrorCode::layout_mismatch,
        "{} {} on the server, but {} in the C++ type {}. Change the type to match; or, {}", path,
        on_server, here, ours.cpp_name(), how_to_waive(ours));
}

std::string without_underscores(std::string_view name) {
    std::string letters(name);
    std::erase(letters, '_');
    return letters;
}

/// Programs have naming styles of their own, so `maxHp` and `max_hp_` mean `max_hp`. A name that
/// the schema has means only itself.
template <class Named>
bool means(std::string_view ours, const Named& server, const std::vector<Named>& all) {
    return ours == server.name ||
           (equal_ignoring_case(without_underscores(ours), without_underscores(server.name)) &&
            std::ranges::find(all, ours, &Named::name) == all.end());
}

/// A name that the server lacks proves nothing: it may be a count, or in another style.
Result<void> check_enumerators(const TypeInfo& ours, const EnumType& server,
                               const std::string& path) {
    // flatc writes `Faction_Raiders`.
    const auto prefix = fmt::format("{}_", without_namespace(server.name));
    for (std::int64_t value = 0; value < std::ssize(ours.enumerators); ++value) {
        auto name = last_name_in(ours.enumerators[value]);
        if (equal_ignoring_case(name.substr(0, prefix.size()), prefix)) {
            name.remove_prefix(prefix.size());
        }
        const auto named = std::ranges::find_if(server.values, [&](const EnumValue& declared) {
            return !name.empty() && means(name, declared, server.values);
        });
        if (named != server.values.end() && named->value != value) {
            return plain_type_differs(ours, path,
                                      fmt::format("has {} = {}", named->name, named->value),
                                      fmt::format("{} = {}", name, value));
        }
    }
    return {};
}

/// Whether it is the same number or handle, or any struct for a struct or a handle.
bool is_same_sort(const TypeInfo& ours, const Field& server) {
    return ours.type == FieldType::structure ? struct_of(server) != nullptr
                                             : ours.type == server.type;
}

Result<void> check_struct_type(const TypeInfo& ours, const StructType& server,
                               const std::string& path);

/// For one value of the same sort.
Result<void> check_inside(const TypeInfo& ours, const Field& server, const std::string& path) {
    if (server.enumeration) {
        return check_enumerators(ours, *server.enumeration, path);
    }
    // flatc's struct for a handle has one layout for ever.
    const bool is_handle = server.type == FieldType::handle &&
                           ours.name() == schema_name(FieldType::handle) &&
                           ours.size == sizeof(Entity);
    return ours.type != FieldType::structure || is_handle
               ? Result<void>{}
               : check_struct_type(ours, *struct_of(server), path);
}

/// `char` is signed on some processors and unsigned on others.
bool is_char_for_byte(const TypeInfo& ours, const Field& server) {
    return (server.type == FieldType::int8 || server.type == FieldType::uint8) &&
           ours.cpp_name() == "char";
}

Result<void> check_member(const TypeInfo& owner, const PlainMember& ours, const Field& server,
                          const std::string& path) {
    if (ours.type == nullptr) {
        return plain_type_differs(owner, path, "is " + type_name(server), "no number or struct");
    }
    if (ours.length != server.length ||
        !(is_same_sort(*ours.type, server) || is_char_for_byte(*ours.type, server))) {
        const auto length = ours.length == 0 ? "" : fmt::format("[{}]", ours.length);
        return plain_type_differs(owner, path, "is " + type_name(server),
                                  ours.type->cpp_name() + length);
    }
    if (ours.offset != server.offset) {
        return plain_type_differs(owner, path, fmt::format("is at offset {}", server.offset),
                                  fmt::format("at {}", ours.offset));
    }
    return check_inside(*ours.type, server, path);
}

Result<void> check_members(const TypeInfo& ours, const StructType& server,
                           const std::string& path) {
    const auto members = ours.members();
    if (members.empty()) {
        return cannot_check(ours, path);
    }
    if (const PlainMember& base = members.front(); base.signature == nullptr) {
        return base.type->unchecked ? Result<void>{} : check_members(*base.type, server, path);
    }
    for (std::size_t i = 0; i < server.fields.size(); ++i) {
        const Field& field = server.fields[i];
        const auto inner = fmt::format("{}.{}", path, field.name);
        if (i == members.size()) {
            return plain_type_differs(ours, inner, "exists", "not");
        }
        if (const auto name = last_name_in(members[i].signature);
            !means(name, field, server.fields)) {
            return plain_type_differs(ours, inner, fmt::format("is field {}", i + 1),
                                      fmt::format("{} is", name));
        }
        ECSD_TRY(check_member(ours, members[i], field, inner));
    }
    if (members.size() > server.fields.size()) {
        return plain_type_differs(
            ours, path, "ends with " + server.fields.back().name,
            fmt::format("{} follows", last_name_in(members[server.fields.size()].signature)));
    }
    return {};
}

Result<void> check_struct_type(const TypeInfo& ours, const StructType& server,
                               const std::string& path) {
    const auto reflected = ours.unchecked ? nullptr : ours.reflect();
    if (reflected) {
        ECSD_TRY(check_struct(*reflected, server, path));
    }
    if (ours.size != server.size || ours.alignment != server.alignment) {
        return differs(path,
                       fmt::format("has size {} and alignment {}", server.size, server.alignment),
                       fmt::format("{} and {}", ours.size, ours.alignment));
    }
    return reflected || ours.unchecked ? Result<void>{} : check_members(ours, server, path);
}

}  // namespace

Result<void> check_layout(const TypeInfo& ours, const Component& server) {
    if (ours.size != 0 || server.layout) {
        ECSD_TRY(check_kind(ours.size != 0 ? ComponentKind::value : ComponentKind::tag, server));
        return check_struct_type(ours, *server.layout, server.name);
    }
    const bool reads_document = server.document && ours.verify != nullptr;
    if (!reads_document || ours.unchecked) {
        return {};
    }
    const auto reflected = ours.reflect_table();
    return reflected ? check_reflected(*reflected, *server.document)
                     : cannot_check(ours, server.name);
}

Result<void> check_layout(const TypeInfo& ours, const Component& server, const Field& field) {
    const auto path = path_of(server, field);
    if (field.length != 0 || !is_same_sort(ours, field)) {
        return failure(ErrorCode::layout_mismatch, "{} is {}, but the C++ type is {}", path,
                       type_name(field), schema_name(ours.type));
    }
    return check_inside(ours, field, path);
}

}  // namespace ecsd::detail
