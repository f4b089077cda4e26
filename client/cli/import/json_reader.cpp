#include "cli/import/json_reader.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "cli/import/file_kind.hpp"
#include "json/json_parser.hpp"

namespace ecsd::cli {
namespace {

constexpr std::array<std::string_view, 5> record_keys{"entity", "name", "ttl", "template",
                                                      "components"};

class RecordReader {
public:
    explicit RecordReader(PlanBuilder& builder) : builder_(builder) {}

    /// Errors have their place.
    Result<void> add(JsonValue record) {
        const auto members = members_of(record);
        ECSD_TRY(members);
        const auto& [handle, name, ttl, template_name, components] = *members;
        ECSD_TRY(start(record, template_name));
        if (components) {
            ECSD_TRY(sort_components(*components));
            ECSD_TRY(read_values());
        }
        if (ttl) {
            ECSD_TRY(read_ttl(*ttl));
        }
        if (handle) {
            ECSD_TRY(read_handle(*handle));
        }
        if (name) {
            ECSD_TRY(read_name(*name));
        }
        builder_.finish();
        return {};
    }

private:
    /// In the order of `record_keys`. One that is null counts as absent.
    using Members = std::array<std::optional<JsonValue>, record_keys.size()>;

    struct Given {
        const Component* component;
        JsonValue json;
    };

    Error blame(JsonValue json, const Error& error) const {
        return builder_.blame(json.line(), error);
    }

    Result<void> placed(JsonValue json, const Result<void>& outcome) const {
        return outcome ? outcome : blame(json, outcome.error());
    }

    static Error unknown_key(std::string_view key) {
        return failure(ErrorCode::invalid_argument, "an entity has no key {} (its keys: {}).{}",
                       in_quotes(key), name_list(record_keys), suggestion(key, record_keys));
    }

    Result<Members> members_of(JsonValue record) const {
        if (record.kind() != JsonKind::object) {
            return blame(record, failure(ErrorCode::invalid_argument,
                                         R"(expected an entity, {{"components":...}}, not {})",
                                         record.summary()));
        }
        Members members;
        std::array<bool, record_keys.size()> given{};
        for (const auto member : record) {
            const auto* key = std::ranges::find_if(
                record_keys, [&](auto known) { return equal_ignoring_case(known, member.key()); });
            if (key == record_keys.end()) {
                return blame(member, unknown_key(member.key()));
            }
            const auto index = key - record_keys.begin();
            if (std::exchange(given[index], true)) {
                return blame(member, failure(ErrorCode::invalid_argument, "{} is given twice",
                                             in_quotes(*key)));
            }
            if (member.kind() != JsonKind::null) {
                members[index] = member;
            }
        }
        return members;
    }

    Result<void> start(JsonValue record, const std::optional<JsonValue>& name) {
        if (!name) {
            return placed(record, builder_.start(record.line()));
        }
        if (name->kind() != JsonKind::string) {
            return blame(*name, failure(ErrorCode::invalid_argument,
                                        R"("template" must be a name, not {})", name->summary()));
        }
        return placed(*name, builder_.start(record.line(), name->text()));
    }

    Result<void> sort_components(JsonValue components) {
        if (components.kind() != JsonKind::object) {
            return blame(components, failure(ErrorCode::invalid_argument,
                                             R"("components" must be an object, not {})",
                                             components.summary()));
        }
        given_.clear();
        for (const auto member : components) {
            const auto component = builder_.catalog().find(member.key());
            if (!component) {
                return blame(member, component.error());
            }
            if (!builder_.omits(**component)) {
                given_.push_back({*component, member});
            }
        }
        std::ranges::sort(given_, {}, [](const Given& given) { return given.component->id; });
        const auto twice = std::ranges::adjacent_find(given_, {}, &Given::component);
        if (twice != given_.end()) {
            return blame(twice[1].json, failure(ErrorCode::invalid_argument, "{} is given twice",
                                                twice->component->name));
        }
        return {};
    }

    Result<void> read_values() {
        for (const auto& [component, json] : given_) {
            if (const auto read = builder_.give(*component, json); !read) {
                return builder_.blame(builder_.line_at_fault(), read.error());
            }
        }
        return {};
    }

    Result<void> read_ttl(JsonValue json) {
        if (json.kind() != JsonKind::string && json.kind() != JsonKind::number) {
            return blame(
                json, failure(ErrorCode::invalid_argument,
                              R"("ttl" must be a duration such as "5s", not {})", json.summary()));
        }
        const auto ttl = parse_duration(json.text());
        if (!ttl) {
            return blame(json, failure(ttl.error().code, R"("ttl": {})", ttl.error().message));
        }
        builder_.give_ttl(*ttl);
        return {};
    }

    Result<void> read_handle(JsonValue json) {
        const auto handle = parse_entity(json.text());
        if (!handle) {
            return blame(json, failure(ErrorCode::invalid_argument,
                                       R"("entity" must be a handle such as "12v3", not {})",
                                       json.summary()));
        }
        return placed(json, builder_.give_handle(*handle));
    }

    Result<void> read_name(JsonValue json) {
        if (json.kind() != JsonKind::string) {
            return blame(json, failure(ErrorCode::invalid_argument,
                                       R"("name" must be a string, not {})", json.summary()));
        }
        return placed(json, builder_.give_name(json.text()));
    }

    PlanBuilder& builder_;
    std::vector<Given> given_;
};

}  // namespace

Result<void> read_json(InputFile& input, PlanBuilder& builder, Progress& progress) {
    RecordReader reader(builder);
    JsonRecords records([&]() -> Result<std::string_view> {
        progress.show("Reading", builder.count(), input.bytes_read(), input.size());
        const bool is_first = input.bytes_read() == 0;
        auto block = input.read();
        if (block && is_first) {
            ECSD_TRY(check_could_be_json(*block));
        }
        return block;
    });
    Result<void> added;
    const auto parsed = records.read([&](JsonValue record) { return added = reader.add(record); });
    ECSD_TRY(added);
    return parsed ? parsed : builder.blame(records.line(), parsed.error());
}

}  // namespace ecsd::cli
