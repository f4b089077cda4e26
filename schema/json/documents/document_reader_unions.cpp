#include <algorithm>

#include "base/name_match.hpp"
#include "base/text.hpp"
#include "json/documents/document_reader.hpp"
#include "json/number_text.hpp"

namespace ecsd {

Result<void> DocumentReader::read_union(const Given& given, const TableField& field,
                                        const JsonPath& owner) {
    if (!given.tag && !given.value) {
        return {};
    }
    const auto tag_name = field.field.name + std::string(tag_suffix);
    const JsonPath path{&owner, field.field.name};
    const JsonPath tag_path{&owner, tag_name};
    if (!given.tag) {
        return values_.blame(
            *given.value, path,
            failure(ErrorCode::invalid_argument, "a union needs \"{}\" beside it", tag_name));
    }
    const auto read_one = [&](JsonValue tag, const JsonPath& at_tag, std::size_t tag_at,
                              std::optional<JsonValue> value, const JsonPath& at_value,
                              std::size_t link) -> Result<void> {
        const auto member = find_member(tag, field, at_tag);
        ECSD_TRY(member);
        const bool has_value = value && value->kind() != JsonKind::null;
        if (has_value != (*member != nullptr)) {
            return values_.blame(tag, at_value,
                                 failure(ErrorCode::invalid_argument, "its type is {}, so it {}",
                                         tag.summary(), has_value ? "has no value" : "needs one"));
        }
        out_[tag_at] = static_cast<std::byte>(has_value ? (*member)->id : 0);
        return has_value ? read_object(*value, **member, at_value, link) : Result<void>{};
    };
    if (!field.vector) {
        return read_one(*given.tag, tag_path, given.tag_at, given.value, path, given.value_at);
    }
    const auto count = given.tag->size();
    if (given.tag->kind() != JsonKind::array || !given.value ||
        given.value->kind() != JsonKind::array || given.value->size() != count) {
        return values_.blame(*given.tag, path,
                             failure(ErrorCode::invalid_argument,
                                     "it and \"{}\" must be arrays of the same length", tag_name));
    }
    const auto tags = append_vector(count, count, given.tag_at);
    const auto links = append_vector(count, count * link_bytes, given.value_at);
    auto tag = given.tag->begin();
    auto value = given.value->begin();
    for (std::size_t i = 0; i < count; ++i, ++tag, ++value) {
        ECSD_TRY(read_one(tag, {&tag_path, {}, i}, tags + i, value, {&path, {}, i},
                          links + i * link_bytes));
    }
    return {};
}

Result<const TableField*> DocumentReader::find_member(JsonValue tag, const TableField& field,
                                                      const JsonPath& path) {
    const auto& members = type_.unions[field.index];
    std::byte id{};
    const bool numbered = read_number(FieldType::uint8, tag.text(), &id) == NumberFault::none;
    if (const auto index = numbered ? std::nullopt : values_.index_of(members, tag.text())) {
        return &members.fields[*index];
    }
    if (tag.kind() == JsonKind::null || equal_ignoring_case(tag.text(), "NONE") ||
        (numbered && id == std::byte{})) {
        return nullptr;
    }
    const auto found =
        std::ranges::find(members.fields, static_cast<std::uint16_t>(id), &TableField::id);
    if (found != members.fields.end()) {
        return &*found;
    }
    const auto names = live_field_names(members);
    return values_.blame(
        tag, path,
        failure(ErrorCode::invalid_argument, "{} has no member {} (its members: {}).{}",
                members.name, tag.summary(), name_list(names), suggestion(tag.text(), names)));
}

}  // namespace ecsd
