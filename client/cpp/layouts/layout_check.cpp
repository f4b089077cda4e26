#include "cpp/layouts/layout_check.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <ecsd/document_type.hpp>

#include "base/failure.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"

namespace ecsd::detail {
namespace {

/// Reflection tables may have no names.
bool names_agree(std::string_view ours, std::string_view server) {
    return ours.empty() || ours == server;
}

/// A field's type, without the names that reflection tables lack.
std::string shape(const Field& field) {
    const auto element =
        fmt::format("{}{}", field.enumeration ? "enum of " : "", schema_name(field.type));
    return field.length == 0 ? element : fmt::format("[{}:{}]", element, field.length);
}

/// To flatc, a handle is an ordinary struct.
const StructType& handle_struct() {
    static const auto handle = make_struct(std::string(schema_name(FieldType::handle)),
                                           {{.name = "slot", .type = FieldType::uint32},
                                            {.name = "generation", .type = FieldType::uint32}});
    return *handle;
}

Result<void> check_enum(const EnumType& ours, const EnumType& server, const std::string& path) {
    for (const auto& value : ours.values) {
        const EnumValue* declared = enum_value_of(server, value.value);
        if (declared == nullptr || !names_agree(value.name, declared->name)) {
            return differs(fmt::format("value {} of {}", value.value, path),
                           declared != nullptr ? "is " + declared->name : "is not declared",
                           value.name.empty() ? "is" : value.name);
        }
    }
    return {};
}

Result<void> check_field(const Field& ours, const Field& server, const std::string& path) {
    if (!names_agree(ours.name, server.name)) {
        return differs(path, fmt::format("is the field at offset {}", server.offset),
                       ours.name + " is");
    }
    const bool nested = ours.structure && struct_of(server) != nullptr;
    if (nested ? ours.length != server.length : shape(ours) != shape(server)) {
        return differs(path, "is " + shape(server), shape(ours));
    }
    if (ours.offset != server.offset) {
        return differs(path, fmt::format("is at offset {}", server.offset),
                       fmt::format("at {}", ours.offset));
    }
    if (nested) {
        return check_struct(*ours.structure, *struct_of(server), path);
    }
    return ours.enumeration ? check_enum(*ours.enumeration, *server.enumeration, path)
                            : Result<void>{};
}

std::string shape(const TableField& member) {
    static constexpr std::array kinds{"", "string", "table", "union", "nested buffer"};
    const auto element = member.kind == TableField::Kind::value
                             ? shape(member.field)
                             : std::string(kinds.at(static_cast<std::size_t>(member.kind)));
    return member.vector && member.kind != TableField::Kind::nested_buffer ? "[" + element + "]"
                                                                           : element;
}

/// Compares the tables and unions that two documents reach by the same fields.
class DocumentCheck {
public:
    DocumentCheck(const DocumentType& ours, const DocumentType& server, bool reflected)
        : ours_(ours), server_(server), reflected_(reflected) {}

    Result<void> run() {
        reach(ours_.tables.front(), server_.tables.front());
        while (!waiting_.empty()) {
            const auto [ours, server] = waiting_.back();
            waiting_.pop_back();
            ECSD_TRY(check(*ours, *server));
        }
        return {};
    }

private:
    using Pair = std::pair<const TableType*, const TableType*>;

    void reach(const TableType& ours, const TableType& server) {
        if (reached_.emplace(&ours, &server).second) {
            waiting_.emplace_back(&ours, &server);
        }
    }

    Result<void> check(const TableType& ours, const TableType& server) {
        for (std::size_t i = 0; i < server.fields.size(); ++i) {
            const auto path = fmt::format("{}.{}", server.name, server.fields[i].field.name);
            if (i == ours.fields.size()) {
                return differs(path, "exists", "not");
            }
            ECSD_TRY(check(ours.fields[i], server.fields[i], path));
        }
        if (ours.fields.size() > server.fields.size()) {
            return differs(server.name, fmt::format("has {} fields", server.fields.size()),
                           std::to_string(ours.fields.size()));
        }
        return {};
    }

    Result<void> check(const TableField& ours, const TableField& server, const std::string& path) {
        using enum TableField::Kind;
        if (!names_agree(ours.field.name, server.field.name)) {
            return differs(path, fmt::format("has id {}", server.id), ours.field.name + " has");
        }
        if (ours.id != server.id) {
            return differs(path, fmt::format("has id {}", server.id), std::to_string(ours.id));
        }
        if (reflected_ && server.kind == nested_buffer && shape(ours) == "[ubyte]") {
            return {};
        }
        if (ours.kind != server.kind || ours.vector != server.vector) {
            return differs(path, "is " + shape(server), shape(ours));
        }
        if (!reflected_ &&
            (ours.default_value != server.default_value || ours.optional != server.optional)) {
            return differs(path, "has one default", "another");
        }
        if (ours.kind == table_union) {
            reach(ours_.unions[ours.index], server_.unions[server.index]);
        } else if (ours.kind == table || ours.kind == nested_buffer) {
            reach(ours_.tables[ours.index], server_.tables[server.index]);
        }
        return ours.kind == value ? check_field(ours.field, server.field, path) : Result<void>{};
    }

    const DocumentType& ours_;
    const DocumentType& server_;
    bool reflected_;
    std::set<Pair> reached_;
    std::vector<Pair> waiting_;
};

std::string how_to_use(const Component& server) {
    switch (server.kind) {
        case ComponentKind::tag:
            return "name it with an empty struct or its generated table";
        case ComponentKind::value:
            return "read and write it as its struct";
        case ComponentKind::text:
            return "read it as ecsd::Text<T>, and write it with Column::text";
        case ComponentKind::collection:
            return fmt::format(
                "read it as ecsd::Elements<T, E> with an E for {}, and write it with "
                "Column::elements or push",
                type_name(server.element));
        case ComponentKind::document:
            return "read it as ecsd::Document<T>, and write it with Column::document";
        case ComponentKind::entity_template:
            break;
    }
    return "give it to spawn_from";
}

/// Whether one description was copied from the other.
bool share_types(const Component& ours, const Component& server) {
    const auto parts = [](const Component& component) {
        return std::tie(component.kind, component.layout, component.document,
                        component.element.type, component.element.structure,
                        component.element.enumeration);
    };
    return parts(ours) == parts(server);
}

}  // namespace

Error differs(std::string_view path, std::string_view on_server, std::string_view here) {
    return failure(ErrorCode::layout_mismatch,
                   "{} {} on the server, but {} in this program; build it from the server's schema",
                   path, on_server, here);
}

const StructType* struct_of(const Field& field) {
    return field.type == FieldType::handle ? &handle_struct() : field.structure.get();
}

std::string path_of(const Component& server, const Field& field) {
    return field.name.empty() ? server.name : server.name + "." + field.name;
}

Result<void> check_struct(const StructType& ours, const StructType& server,
                          const std::string& path) {
    for (std::size_t i = 0; i < server.fields.size(); ++i) {
        const auto inner = fmt::format("{}.{}", path, server.fields[i].name);
        if (i == ours.fields.size()) {
            return differs(inner, "exists", "not");
        }
        ECSD_TRY(check_field(ours.fields[i], server.fields[i], inner));
    }
    if (ours.fields.size() > server.fields.size()) {
        return differs(path, "ends with " + server.fields.back().name,
                       fmt::format("has {} fields", ours.fields.size()));
    }
    if (ours.size != server.size) {
        return differs(path, fmt::format("has {} bytes", server.size), std::to_string(ours.size));
    }
    return {};
}

Result<void> check_reflected(const DocumentType& ours, const DocumentType& server) {
    return DocumentCheck(ours, server, true).run();
}

Result<void> check_kind(ComponentKind ours, const Component& server) {
    if (ours != server.kind) {
        return failure(ErrorCode::layout_mismatch, "{} is {} on the server, but is used as {}; {}",
                       server.name, kind_phrase(server.kind), kind_phrase(ours),
                       how_to_use(server));
    }
    return {};
}

Result<void> check_layout(const Component& ours, const Component& server) {
    if (share_types(ours, server)) {
        return {};
    }
    ECSD_TRY(check_description(ours));
    if (ours.kind != server.kind) {
        return differs(server.name, fmt::format("is {}", kind_phrase(server.kind)),
                       kind_phrase(ours.kind));
    }
    switch (server.kind) {
        case ComponentKind::value:
            return check_struct(*ours.layout, *server.layout, server.name);
        case ComponentKind::collection:
            return check_layout(ours.element, server, server.element);
        case ComponentKind::document:
            return DocumentCheck(*ours.document, *server.document, false).run();
        default:
            return {};
    }
}

Result<void> check_layout(Field ours, const Component& server, const Field& field) {
    // Where it lies, and under which name, does not change its bytes.
    ours.name = field.name;
    ours.offset = field.offset;
    return check_field(ours, field, path_of(server, field));
}

}  // namespace ecsd::detail
