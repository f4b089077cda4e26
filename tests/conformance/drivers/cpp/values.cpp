#include "conformance/drivers/cpp/values.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <suite_generated.h>

namespace driver {
namespace {

struct Health {
    std::int32_t hp, max;
};
struct Account {
    std::uint8_t level;
    bool active;
    std::uint8_t faction;
    std::array<std::uint8_t, 5> padding;
    std::uint64_t id;
    std::int64_t debt;
    double balance;
};
struct Shape {
    Position min, max;
    std::array<std::uint8_t, 3> colour;
    std::uint8_t padding;
};

constexpr std::array<std::string_view, 3> factions{"Neutral", "Villagers", "Raiders"};

template <class T>
std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
T read(std::span<const std::byte> bytes) {
    T value{};
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
}

Position point_of(const Json& value) {
    return {value["x"], value["y"]};
}

Json json_of_point(Position point) {
    return {{"x", point.x}, {"y", point.y}};
}

Json json_of_handle(ecsd::Entity entity) {
    return entity == ecsd::Entity{} ? Json() : Json(ecsd::to_string(entity));
}

std::string encode_quest(const Json& value) {
    flatbuffers::FlatBufferBuilder builder;
    const auto title = builder.CreateString(value.value("title", ""));
    const auto steps =
        builder.CreateVectorOfStrings(value.value("steps", std::vector<std::string>{}));
    builder.Finish(suite::CreateQuest(builder, title, value.value("reward", 10), steps));
    return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

Json decode_quest(std::span<const std::byte> value) {
    const auto* quest = flatbuffers::GetRoot<suite::Quest>(value.data());
    Json steps = Json::array();
    for (flatbuffers::uoffset_t i = 0; i < flatbuffers::VectorLength(quest->steps()); ++i) {
        steps.push_back(quest->steps()->Get(i)->str());
    }
    return {{"title", flatbuffers::GetString(quest->title())},
            {"reward", quest->reward()},
            {"steps", steps}};
}

ecsd::Parameter parameter_of(const std::string& name, const Json& value) {
    const auto handle = [](const Json& text) {
        return ecsd::parse_entity(text.get<std::string>()).value();
    };
    if (value.contains("ulong")) {
        return {name, std::uint64_t{std::stoull(value["ulong"].get<std::string>())}};
    }
    if (value.contains("handle")) {
        return {name, handle(value["handle"])};
    }
    if (value.contains("handles")) {
        std::vector<ecsd::Entity> entities;
        for (const Json& text : value["handles"]) {
            entities.push_back(handle(text));
        }
        return {name, entities};
    }
    const auto as = [&]<class T>(const T& /*kind*/) {
        return value.is_array() ? ecsd::Parameter(name, value.get<std::vector<T>>())
                                : ecsd::Parameter(name, value.get<T>());
    };
    const Json& first = value.is_array() ? value[0] : value;
    if (first.is_boolean()) {
        return {name, first.get<bool>()};
    }
    if (first.is_string()) {
        return as(std::string{});
    }
    return first.is_number_float() ? as(double{}) : as(std::int64_t{});
}

Json group_value(const ecsd::GroupColumn& column, std::size_t group) {
    using enum ecsd::FieldType;
    if (column.is_text || column.enumeration) {
        return column.at<std::string>(group);
    }
    switch (column.type) {
        case boolean:
            return column.at<bool>(group);
        case handle:
            return json_of_handle(column.at<ecsd::Entity>(group));
        case float32:
        case float64:
            return column.at<double>(group);
        case uint64:
            return column.at<std::uint64_t>(group);
        default:
            return column.at<std::int64_t>(group);
    }
}

}  // namespace

std::optional<std::uint64_t> Arguments::bound(const char* key) const {
    return call_.contains(key) ? std::optional(get<std::uint64_t>(key)) : std::nullopt;
}

ecsd::IfUnable Arguments::if_unable() const {
    return get<bool>("skip") ? ecsd::IfUnable::skip : ecsd::IfUnable::refuse;
}

ecsd::Parameters Arguments::params() const {
    ecsd::Parameters parameters;
    for (const auto& [name, value] : get<Json::object_t>("params")) {
        parameters.push_back(parameter_of(name, value));
    }
    return parameters;
}

ecsd::Filter Arguments::filter() const {
    const Json given = get("filter", Json::object());
    const Arguments inner(given, pending_);
    return {inner.components("with"), inner.components("without"), inner.text("where"),
            inner.params()};
}

ecsd::Selection Arguments::selection() const {
    return {.components = components("components"),
            .optional = components("optional"),
            .names = get<bool>("with_names")};
}

std::vector<ecsd::ComponentKey> Arguments::components(const char* key) const {
    const auto names = get<std::vector<std::string>>(key);
    return {names.begin(), names.end()};
}

ecsd::Target Arguments::target() {
    if (call_.contains("filter")) {
        return filter();
    }
    if (call_.contains("names")) {
        names_ = get<std::vector<std::string>>("names");
        return names_;
    }
    for (const Json& handle : call_["handles"]) {
        handles_.push_back(entity(handle));
    }
    return handles_.size() == 1 ? ecsd::Target(handles_[0]) : ecsd::Target(handles_);
}

ecsd::Columns Arguments::columns() {
    std::vector<ecsd::Column> columns;
    for (const auto& [name, value] : get<Json::object_t>("values")) {
        const auto bytes = std::as_bytes(std::span(bytes_.emplace_back(encode(name, value))));
        columns.push_back(name == "Player" ? ecsd::Column::tag(name)
                                           : ecsd::Column::all(name, bytes));
    }
    for (const auto& [name, values] : get<Json::object_t>("columns")) {
        auto& all = bytes_.emplace_back();
        auto& offsets = offsets_.emplace_back(1);
        for (const Json& value : values) {
            all += encode(name, value);
            offsets.push_back(static_cast<std::uint32_t>(all.size()));
        }
        const auto bytes = std::as_bytes(std::span(all));
        const bool is_struct = values[0].is_object() && name != "Quest";
        columns.push_back(is_struct ? ecsd::Column::each(name, bytes)
                                    : ecsd::Column::each(name, bytes, offsets));
    }
    return columns;
}

ecsd::Column Arguments::elements() {
    const Json given =
        call_.contains("element") ? Json::array({call_["element"]}) : call_["elements"];
    const auto& bytes = bytes_.emplace_back(encode(text("component"), given));
    return ecsd::Column::all(text("component"), std::as_bytes(std::span(bytes)));
}

ecsd::Entity Arguments::entity(const Json& handle) const {
    if (handle.is_null()) {
        return {};
    }
    const auto given = handle.get<std::string>();
    return given.starts_with('#') ? pending_.at(std::stoul(given.substr(1)))
                                  : ecsd::parse_entity(given).value();
}

std::string Arguments::encode(const std::string& component, const Json& value) const {
    if (component == "Position" || component == "Velocity") {
        return bytes_of(point_of(value));
    }
    if (component == "Health") {
        return bytes_of(Health{value["hp"], value["max"]});
    }
    if (component == "Account") {
        const auto faction = std::ranges::find(factions, value["faction"].get<std::string>());
        return bytes_of(Account{.level = value["level"],
                                .active = value["active"],
                                .faction = static_cast<std::uint8_t>(faction - factions.begin()),
                                .id = std::stoull(value["id"].get<std::string>()),
                                .debt = std::stoll(value["debt"].get<std::string>()),
                                .balance = value["balance"]});
    }
    if (component == "Shape") {
        return bytes_of(Shape{point_of(value["min"]), point_of(value["max"]), value["colour"]});
    }
    if (component == "Inside") {
        return bytes_of(entity(value["parent"]));
    }
    if (component == "Label") {
        return value.get<std::string>();
    }
    if (component == "Quest") {
        return encode_quest(value);
    }
    std::string elements;
    for (const Json& element : value.is_array() ? value : Json::array()) {
        elements += component == "Trail" ? bytes_of(point_of(element))
                                         : bytes_of(element.get<std::uint32_t>());
    }
    return elements;
}

Json decode(const std::string& component, std::span<const std::byte> value) {
    if (component == "Position" || component == "Velocity") {
        return json_of_point(read<Position>(value));
    }
    if (component == "Health") {
        const auto health = read<Health>(value);
        return {{"hp", health.hp}, {"max", health.max}};
    }
    if (component == "Account") {
        const auto account = read<Account>(value);
        return {{"level", account.level},
                {"active", account.active},
                {"faction", factions.at(account.faction)},
                {"id", account.id},
                {"debt", account.debt},
                {"balance", account.balance}};
    }
    if (component == "Shape") {
        const auto shape = read<Shape>(value);
        return {{"min", json_of_point(shape.min)},
                {"max", json_of_point(shape.max)},
                {"colour", shape.colour}};
    }
    if (component == "Inside") {
        return {{"parent", json_of_handle(read<ecsd::Entity>(value))}};
    }
    if (component == "Label") {
        return std::string(reinterpret_cast<const char*>(value.data()), value.size());
    }
    if (component == "Quest") {
        return decode_quest(value);
    }
    if (component == "Player") {
        return true;
    }
    const bool is_trail = component == "Trail";
    Json elements = Json::array();
    while (!value.empty()) {
        elements.push_back(is_trail ? json_of_point(read<Position>(value))
                                    : Json(read<std::uint32_t>(value)));
        value = value.subspan(is_trail ? sizeof(Position) : sizeof(std::uint32_t));
    }
    return elements;
}

void add_rows(Json& rows, const ecsd::Chunk& chunk, const ShortNames& names, RowForm form) {
    for (std::size_t i = 0; i < chunk.entities.size(); ++i) {
        Json row{{"entity", ecsd::to_string(chunk.entities[i])}};
        if (form.with_name) {
            row["name"] = chunk.names[i];
        }
        for (const ecsd::RawColumn& column : chunk.columns) {
            const std::string& name = names.at(column.id);
            if (column.has(i) || form.with_nulls) {
                row[name] = column.has(i) ? decode(name, column[i]) : Json();
            }
        }
        rows.push_back(row);
    }
}

Json json_of(const std::vector<ecsd::Skipped>& skipped) {
    Json list = Json::array();
    for (const ecsd::Skipped& each : skipped) {
        list.push_back({{"index", each.index}, {"reason", ecsd::to_string(each.reason)}});
    }
    return list;
}

Json json_of(const ecsd::Groups& groups) {
    Json list = Json::array();
    for (std::size_t i = 0; i < groups.size(); ++i) {
        Json& group = list.emplace_back(Json::object());
        for (const ecsd::GroupColumn& column : groups.columns) {
            if (column.has(i)) {
                group[column.name] = group_value(column, i);
            }
        }
    }
    return list;
}

Json json_of(std::span<const ecsd::Entity> entities) {
    Json list = Json::array();
    for (const ecsd::Entity entity : entities) {
        list.push_back(ecsd::to_string(entity));
    }
    return list;
}

}  // namespace driver
