#include "cli/import/plan_reader.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "canonical/document_tree.hpp"
#include "cli/import/entity_template.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_parser.hpp"
#include "json/value_reader.hpp"
#include "spelling/entity_name.hpp"

namespace ecsd::cli {
namespace {

/// A block is closed at either bound, so that no buffer is ever copied whole as it grows.
constexpr std::size_t max_block_bytes = mebibyte;
constexpr std::uint32_t block_entities = 16'384;

constexpr std::array<std::string_view, 5> record_keys{"entity", "name", "ttl", "template",
                                                      "components"};

/// What the server would refuse, but could give no line for.
Result<void> check_limits(const OwnedValue& value) {
    const Component& component = *value.component;
    if (component.document) {
        ECSD_TRY(parse_document(*component.document, value.bytes));
    } else if (component.is(CollectionKind::fixed_list)) {
        if (const auto count = value.bytes.size() / component.element.size();
            count > component.capacity) {
            return failure(ErrorCode::collection_full, "{} holds at most {} elements, not {}",
                           component.name, component.capacity, count);
        }
    }
    return {};
}

class PlanReader {
public:
    PlanReader(ImportPlan& plan, const Catalog& catalog, std::uint64_t max_entities,
               std::span<const ComponentId> omitted)
        : plan_(plan),
          catalog_(catalog),
          omitted_(omitted),
          max_entities_(std::min<std::uint64_t>(max_entities, ImportPlan::none)),
          values_([this](const EntityReference& reference) {
              return reference.name.empty() ? reference.handle
                                            : pending_entity(intern(reference.name));
          }) {}

    /// Errors have their place.
    Result<void> add(JsonValue record) {
        if (plan_.entities.size() >= max_entities_) {
            return blame(record, failure(ErrorCode::limit_exceeded, "the server holds at most {}",
                                         entity_count(max_entities_)));
        }
        const auto members = members_of(record);
        ECSD_TRY(members);
        const auto& [handle, name, ttl, template_name, components] = *members;
        const auto start = start_from(template_name);
        ECSD_TRY(start);
        ECSD_TRY(sort_components(components));

        const auto block_index = open_block((*start)->recipe);
        auto& block = plan_.blocks[block_index];
        ECSD_TRY(append_values(block, (*start)->values));
        if (ttl) {
            ECSD_TRY(note_ttl(*ttl, block));
        }
        if (handle) {
            ECSD_TRY(note_handle(*handle));
        }
        if (name) {
            ECSD_TRY(note_name(*name, block));
        }
        plan_.entities.push_back({record.line(), block_index, block.count++});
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
        return plan_.error_at(json.line(), plan_.entities.size(), error);
    }

    std::uint32_t number() const { return static_cast<std::uint32_t>(plan_.entities.size()); }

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

    /// The result lasts until the next call.
    Result<const EntityTemplate*> start_from(const std::optional<JsonValue>& name) {
        if (!name) {
            return &no_template_;
        }
        if (name->kind() != JsonKind::string) {
            return blame(*name, failure(ErrorCode::invalid_argument,
                                        R"("template" must be a name, not {})", name->summary()));
        }
        const auto* recipe = catalog_.try_find(name->text());
        if (const auto* known = templates_.find(recipe)) {
            return known;
        }
        auto found = find_template(catalog_, name->text());
        if (!found) {
            return blame(*name, found.error());
        }
        return &(templates_[recipe] = *std::move(found));
    }

    Result<void> sort_components(const std::optional<JsonValue>& components) {
        given_.clear();
        if (!components) {
            return {};
        }
        if (components->kind() != JsonKind::object) {
            return blame(*components, failure(ErrorCode::invalid_argument,
                                              R"("components" must be an object, not {})",
                                              components->summary()));
        }
        for (const auto member : *components) {
            const auto component = catalog_.find(member.key());
            if (!component) {
                return blame(member, component.error());
            }
            if (std::ranges::count(omitted_, (*component)->id) == 0) {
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

    /// A block for the components in `given_` that has room for one more entity.
    std::uint32_t open_block(const Component* recipe) {
        key_.clear();
        const auto add_to_key = [&](ComponentId id) {
            key_.append(reinterpret_cast<const char*>(&id), sizeof id);
        };
        // A template's id is never that of a component.
        if (recipe != nullptr) {
            add_to_key(recipe->id);
        }
        for (const auto& given : given_) {
            add_to_key(given.component->id);
        }
        const auto [index, added] = open_blocks_.try_emplace(key_);
        if (added || plan_.blocks[*index].count == block_entities ||
            plan_.blocks[*index].bytes >= plan_.block_bytes) {
            if (!added) {
                for (auto& column : plan_.blocks[*index].columns) {
                    column.data.shrink_to_fit();
                }
            }
            *index = static_cast<std::uint32_t>(plan_.blocks.size());
            auto& block = plan_.blocks.emplace_back();
            block.recipe = recipe;
            for (const auto& given : given_) {
                block.columns.push_back({given.component});
                block.columns.back().offsets.resize(given.component->is_variable() ? 1 : 0);
            }
        }
        return *index;
    }

    Result<void> append_values(ImportPlan::Block& block, std::span<const OwnedValue> defaults) {
        for (std::size_t i = 0; i < given_.size(); ++i) {
            const auto& [component, json] = given_[i];
            const auto base = std::ranges::find(defaults, component, &OwnedValue::component);
            if (base != defaults.end()) {
                value_ = *base;
            }
            value_.component = component;
            const auto read = base != defaults.end() ? values_.read_over(json, value_)
                                                     : values_.read(json, value_);
            if (!read) {
                return plan_.error_at(values_.line(), number(), read.error());
            }
            if (const auto checked = check_limits(value_); !checked) {
                return blame(json, checked.error());
            }
            auto& column = block.columns[i];
            column.data.insert(column.data.end(), value_.bytes.begin(), value_.bytes.end());
            block.bytes += value_.bytes.size();
            if (component->is_variable()) {
                column.offsets.push_back(static_cast<std::uint32_t>(column.data.size()));
            }
            if (component->is(CollectionKind::array_ring)) {
                column.capacities.push_back(value_.capacity);
            }
        }
        return {};
    }

    Result<void> note_ttl(JsonValue json, ImportPlan::Block& block) const {
        if (json.kind() != JsonKind::string && json.kind() != JsonKind::number) {
            return blame(
                json, failure(ErrorCode::invalid_argument,
                              R"("ttl" must be a duration such as "5s", not {})", json.summary()));
        }
        const auto ttl = parse_duration(json.text());
        if (!ttl) {
            return blame(json, failure(ttl.error().code, R"("ttl": {})", ttl.error().message));
        }
        block.ttls.resize(block.count);
        block.ttls.emplace_back(*ttl);
        return {};
    }

    Error repeated(JsonValue json, std::string_view what, std::uint32_t first) const {
        return blame(
            json, failure(ErrorCode::invalid_argument, "the {} {} is already used on line {}", what,
                          json.summary(), plan_.entities[first].line));
    }

    Result<void> note_handle(JsonValue json) {
        const auto handle = parse_entity(json.text());
        if (!handle) {
            return blame(json, failure(ErrorCode::invalid_argument,
                                       R"("entity" must be a handle such as "12v3", not {})",
                                       json.summary()));
        }
        if (*handle) {
            const auto [first, added] = plan_.entity_by_handle.try_emplace(*handle, number());
            if (!added) {
                return repeated(json, "handle", *first);
            }
        }
        return {};
    }

    Result<void> note_name(JsonValue json, ImportPlan::Block& block) {
        if (json.kind() != JsonKind::string) {
            return blame(json, failure(ErrorCode::invalid_argument,
                                       R"("name" must be a string, not {})", json.summary()));
        }
        if (json.text().empty()) {
            return {};
        }
        if (const auto checked = check_entity_name(json.text()); !checked) {
            return blame(json, {ErrorCode::invalid_argument, checked.error().message});
        }
        const auto index = intern(json.text());
        auto& name = plan_.names[index];
        if (name.entity != ImportPlan::none) {
            return repeated(json, "name", name.entity);
        }
        name.entity = number();
        block.names.resize(block.count, ImportPlan::none);
        block.names.push_back(index);
        return {};
    }

    std::uint32_t intern(std::string_view name) {
        if (const auto* known = plan_.name_index.find(name)) {
            return *known;
        }
        const auto index = static_cast<std::uint32_t>(plan_.names.size());
        plan_.names.push_back({std::string(name)});
        plan_.name_index[plan_.names.back().text] = index;
        return index;
    }

    ImportPlan& plan_;
    const Catalog& catalog_;
    std::span<const ComponentId> omitted_;
    std::uint64_t max_entities_;
    ValueReader values_;
    std::vector<Given> given_;
    OwnedValue value_;
    EntityTemplate no_template_;
    FlatHashMap<const Component*, EntityTemplate> templates_;
    /// The ids of the template and of `given_`, as bytes.
    std::string key_;
    FlatHashMap<std::string, std::uint32_t> open_blocks_;
};

}  // namespace

Result<ImportPlan> read_plan(InputFile& input, const Catalog& catalog, const ServerLimits& limits,
                             Progress& progress, std::span<const ComponentId> omitted) {
    ImportPlan plan{.file = input.name(),
                    .block_bytes = std::min<std::size_t>(max_block_bytes, limits.frame_bytes / 4)};
    PlanReader reader(plan, catalog, limits.entities, omitted);
    JsonRecords records([&] {
        progress.show("Reading", plan.entities.size(), input.bytes_read(), input.size());
        return input.read();
    });
    Result<void> added;
    const auto parsed = records.read([&](JsonValue record) { return added = reader.add(record); });
    ECSD_TRY(added);
    if (!parsed) {
        return plan.error_at(records.line(), plan.entities.size(), parsed.error());
    }
    return plan;
}

}  // namespace ecsd::cli
