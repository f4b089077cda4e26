#include "cli/import/plan_builder.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "canonical/document_tree.hpp"
#include "cli/terminal/wording.hpp"
#include "spelling/entity_name.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

/// A block is closed at either bound, so that no buffer is ever copied whole as it grows.
constexpr std::size_t max_block_bytes = mebibyte;
constexpr std::uint32_t block_entities = 16'384;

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

void mark_fields(JsonValue json, const StructType& type, std::span<std::byte> given);

/// `given` is that of the whole struct.
void mark_field(JsonValue json, const Field& field, std::span<std::byte> given) {
    auto part = given.subspan(field.offset, field.size());
    if (!field.structure) {
        std::ranges::fill(part, ImportPlan::gives_content);
    } else if (field.length == 0) {
        mark_fields(json, *field.structure, part);
    } else {
        for (const auto element : json) {
            mark_fields(element, *field.structure, part);
            part = part.subspan(field.element_size());
        }
    }
}

void mark_fields(JsonValue json, const StructType& type, std::span<std::byte> given) {
    std::size_t index = 0;
    for (const auto member : json) {
        // Members mostly come in the order of their fields.
        if (index == type.fields.size() || type.fields[index].name != member.key()) {
            index = *find_field(type, member.key());
        }
        mark_field(member, type.fields[index++], given);
    }
}

/// A `ValueReader` must have accepted the JSON.
void mark_given(JsonValue json, const Component& component, std::span<std::byte> given) {
    if (component.layout) {
        mark_fields(json, *component.layout, given);
    } else if (component.document || json.kind() != JsonKind::object) {
        given[0] |= ImportPlan::gives_content;
    } else {
        for (const auto member : json) {
            given[0] |= equal_ignoring_case(member.key(), component.element.name)
                            ? ImportPlan::gives_content
                            : ImportPlan::gives_capacity;
        }
    }
}

}  // namespace

PlanBuilder::PlanBuilder(std::string file, const Catalog& catalog, const ServerLimits& limits,
                         PlanOptions options)
    : plan_{.file = std::move(file),
            .is_sheet = options.is_sheet,
            .block_bytes = std::min<std::size_t>(max_block_bytes, limits.frame_bytes / 4)},
      catalog_(catalog),
      options_(std::move(options)),
      max_entities_(std::min<std::uint64_t>(limits.entities, ImportPlan::none)),
      values_([this](const EntityReference& reference) {
          return reference.name.empty() ? reference.handle : reference_to(reference.name);
      }),
      drafts_(catalog.id_bound()) {}

bool PlanBuilder::omits(const Component& component) const {
    return std::ranges::find(options_.omitted, component.id) != options_.omitted.end();
}

Result<void> PlanBuilder::start(std::uint64_t line, std::optional<std::string_view> template_name) {
    if (count() >= max_entities_) {
        return failure(ErrorCode::limit_exceeded, "the server holds at most {}",
                       entity_count(max_entities_));
    }
    line_ = line;
    template_ = &no_template_;
    if (template_name) {
        const auto* recipe = catalog_.try_find(*template_name);
        template_ = templates_.find(recipe);
        if (template_ == nullptr) {
            auto found = find_template(catalog_, *template_name);
            ECSD_TRY(found);
            template_ = &(templates_[recipe] = *std::move(found));
        }
    }
    return {};
}

Result<void> PlanBuilder::give_handle(Entity handle) {
    if (handle) {
        const auto [first, added] = plan_.entity_by_handle.try_emplace(handle, number());
        if (!added) {
            return repeated("handle", to_string(handle), *first);
        }
    }
    return {};
}

Result<void> PlanBuilder::give_name(std::string_view name) {
    if (name.empty()) {
        return {};
    }
    if (const auto checked = check_entity_name(name); !checked) {
        return Error{ErrorCode::invalid_argument, checked.error().message};
    }
    name_ = intern(name);
    auto& owner = plan_.names[name_].entity;
    if (owner != ImportPlan::none) {
        return repeated("name", name, owner);
    }
    owner = number();
    return {};
}

Result<void> PlanBuilder::give(const Component& component, JsonValue json) {
    Draft& draft = draft_of(component);
    if (const auto read = values_.read_over(json, draft.value); !read) {
        line_at_fault_ = values_.line();
        return read;
    }
    if (options_.keeps_given) {
        mark_given(json, component, draft.given);
    }
    line_at_fault_ = json.line();
    return check_limits(draft.value);
}

Result<void> PlanBuilder::give(const Component& component, const Field& field, JsonValue json) {
    Draft& draft = draft_of(component);
    ECSD_TRY(values_.read_over(json, component, field, &draft.value.bytes[field.offset]));
    if (options_.keeps_given) {
        mark_field(json, field, draft.given);
    }
    return {};
}

std::span<std::byte> PlanBuilder::give_field(const Component& component, const Field& field) {
    Draft& draft = draft_of(component);
    if (options_.keeps_given) {
        std::ranges::fill(std::span(draft.given).subspan(field.offset, field.size()),
                          ImportPlan::gives_content);
    }
    return std::span(draft.value.bytes).subspan(field.offset, field.size());
}

Result<void> PlanBuilder::give_text(const Component& component, std::string_view text) {
    if (text.size() > max_document_bytes) {
        return failure(ErrorCode::limit_exceeded, "it is larger than the limit of {}",
                       byte_size(max_document_bytes));
    }
    Draft& draft = draft_of(component);
    const auto bytes = std::as_bytes(std::span(text));
    draft.value.bytes.assign(bytes.begin(), bytes.end());
    std::ranges::fill(draft.given, ImportPlan::gives_content);
    return {};
}

void PlanBuilder::give_tag(const Component& tag, bool has) {
    if (has) {
        draft_of(tag);
    } else if (!omits(tag) && (options_.keeps_given || template_value(tag) != nullptr)) {
        lacked_.insert(std::ranges::upper_bound(lacked_, tag.id), tag.id);
    }
}

void PlanBuilder::finish() {
    for (const ComponentId id : given_) {
        drafts_[index_of(id)].is_open = false;
    }
    for (const ComponentId id : options_.omitted) {
        std::erase(given_, id);
    }
    std::ranges::sort(given_);
    const auto block_index = open_block();
    auto& block = plan_.blocks[block_index];
    for (auto& column : block.columns) {
        const Draft& draft = drafts_[index_of(column.component->id)];
        column.append(draft.value);
        if (options_.keeps_given) {
            column.given.insert(column.given.end(), draft.given.begin(), draft.given.end());
        }
        block.bytes += draft.value.bytes.size();
    }
    block.end_row(std::exchange(name_, ImportPlan::none), std::exchange(ttl_, std::nullopt));
    plan_.entities.push_back({line_, block_index, block.count - 1});
    given_.clear();
    lacked_.clear();
}

Entity PlanBuilder::reference_to(std::string_view name) {
    const auto index = intern(name);
    plan_.names[index].is_referred_to = true;
    return pending_entity(index);
}

std::uint32_t PlanBuilder::intern(std::string_view name) {
    if (const auto* known = plan_.name_index.find(name)) {
        return *known;
    }
    const auto index = static_cast<std::uint32_t>(plan_.names.size());
    plan_.names.push_back({std::string(name)});
    plan_.name_index[plan_.names.back().text] = index;
    return index;
}

Error PlanBuilder::repeated(std::string_view what, std::string_view text,
                            std::uint32_t first) const {
    return failure(ErrorCode::invalid_argument, "the {} {} is already used on {}", what,
                   in_quotes(text), plan_.place_of(first));
}

const OwnedValue* PlanBuilder::template_value(const Component& component) const {
    const auto found = std::ranges::find(template_->values, &component, &OwnedValue::component);
    return found != template_->values.end() ? &*found : nullptr;
}

PlanBuilder::Draft& PlanBuilder::draft_of(const Component& component) {
    Draft& draft = drafts_[index_of(component.id)];
    if (std::exchange(draft.is_open, true)) {
        return draft;
    }
    given_.push_back(component.id);
    if (const auto* base = template_value(component)) {
        draft.value = *base;
    } else {
        draft.value.component = &component;
        draft.value.bytes.assign(component.size(), std::byte{});
        draft.value.capacity = 0;
    }
    if (options_.keeps_given) {
        draft.given.assign(ImportPlan::given_bytes(component), std::byte{});
    }
    return draft;
}

/// A block for the entity at hand that has room for it.
std::uint32_t PlanBuilder::open_block() {
    key_.clear();
    const auto add_to_key = [this](ComponentId id) {
        key_.append(reinterpret_cast<const char*>(&id), sizeof id);
    };
    // A template's id is never that of a component.
    if (template_->recipe != nullptr) {
        add_to_key(template_->recipe->id);
    }
    std::ranges::for_each(given_, add_to_key);
    if (!lacked_.empty()) {
        add_to_key(ComponentId{ImportPlan::none});
        std::ranges::for_each(lacked_, add_to_key);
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
        block.recipe = template_->recipe;
        for (const ComponentId id : given_) {
            block.columns.emplace_back(catalog_[id]);
        }
        for (const ComponentId id : lacked_) {
            block.lacked.push_back(&catalog_[id]);
            if (template_value(catalog_[id]) != nullptr) {
                block.withheld.push_back(&catalog_[id]);
            }
        }
    }
    return *index;
}

Result<ImportPlan> read_plan(InputFile& input, const FileReader& reader, const Catalog& catalog,
                             const ServerLimits& limits, Progress& progress, PlanOptions options) {
    PlanBuilder builder(input.name(), catalog, limits, std::move(options));
    ECSD_TRY(reader(input, builder, progress));
    return std::move(builder).take();
}

}  // namespace ecsd::cli
