#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/options.hpp>
#include <ecsd/result.hpp>

#include "cli/import/entity_template.hpp"
#include "cli/import/import_plan.hpp"
#include "cli/import/input_file.hpp"
#include "cli/terminal/progress.hpp"
#include "json/value_reader.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

struct PlanOptions {
    /// The file's values for these are passed over.
    std::vector<ComponentId> omitted{};
    /// Whether the plan must tell what the file gives from what it leaves out, as for an upsert.
    bool keeps_given = false;
    /// See `ImportPlan::is_sheet`.
    bool is_sheet = false;
};

/// Checks entities and collects them in a plan, which points into the catalog. It knows no file
/// format. For each entity, call `start`, then any of the `give` functions, and then `finish`.
///
/// Its errors name no place, which a reader adds with `blame`. After one, it is of no more use.
class PlanBuilder {
public:
    PlanBuilder(std::string file, const Catalog& catalog, const ServerLimits& limits,
                PlanOptions options = {});
    PlanBuilder(const PlanBuilder&) = delete;
    PlanBuilder& operator=(const PlanBuilder&) = delete;

    const std::string& file() const { return plan_.file; }
    const Catalog& catalog() const { return catalog_; }
    /// The entities that have been finished.
    std::size_t count() const { return plan_.entities.size(); }

    /// For the bytes of `give_field`. It stores a name as `reference_to` does.
    ValueReader& values() { return values_; }
    /// What a handle field holds for this name until the plan is linked.
    Entity reference_to(std::string_view name);

    /// A reader need not read the values of such a component. Any that it gives are dropped.
    bool omits(const Component& component) const;

    /// See `ImportPlan::may_be_damaged` and `possible_titles`.
    void suspect_damage() { plan_.may_be_damaged = true; }
    void suspect_titles(std::vector<std::uint32_t> entities) {
        plan_.possible_titles = std::move(entities);
    }

    /// `line` is a sheet's row.
    Result<void> start(std::uint64_t line, std::optional<std::string_view> template_name = {});

    /// The null handle and the empty name give nothing.
    Result<void> give_handle(Entity handle);
    Result<void> give_name(std::string_view name);
    void give_ttl(std::chrono::microseconds ttl) { ttl_ = ttl; }

    /// A component of any kind, over what the template and earlier calls gave.
    Result<void> give(const Component& component, JsonValue json);
    /// The same for a part of a struct, as `follow_path` gives it.
    Result<void> give(const Component& component, const Field& field, JsonValue json);
    /// After an error of `give`: the line of the JSON at fault.
    std::uint64_t line_at_fault() const { return line_at_fault_; }

    /// A part of a struct, as `follow_path` gives it. The caller fills all of these bytes.
    std::span<std::byte> give_field(const Component& component, const Field& field);
    /// `text` must be UTF-8.
    Result<void> give_text(const Component& component, std::string_view text);
    /// With false, the entity is said not to have it, whatever its template.
    void give_tag(const Component& tag, bool has);

    void finish();

    /// The error at a line of the entity that has not been finished yet.
    Error blame(std::uint64_t line, const Error& error) const {
        return plan_.error_at(line, count(), error);
    }

    ImportPlan take() && { return std::move(plan_); }

private:
    /// A component of the entity at hand.
    struct Draft {
        OwnedValue value;
        /// As a row of `ImportPlan::Values::given`.
        std::vector<std::byte> given;
        bool is_open = false;
    };

    std::uint32_t number() const { return static_cast<std::uint32_t>(count()); }
    std::uint32_t intern(std::string_view name);
    Error repeated(std::string_view what, std::string_view text, std::uint32_t first) const;
    const OwnedValue* template_value(const Component& component) const;
    Draft& draft_of(const Component& component);
    std::uint32_t open_block();

    ImportPlan plan_;
    const Catalog& catalog_;
    PlanOptions options_;
    std::uint64_t max_entities_;
    ValueReader values_;
    std::uint64_t line_at_fault_ = 0;
    EntityTemplate no_template_;
    FlatHashMap<const Component*, EntityTemplate> templates_;
    /// The ids of the template, `given_` and `lacked_`, as bytes.
    std::string key_;
    FlatHashMap<std::string, std::uint32_t> open_blocks_;

    // The entity at hand.
    std::uint64_t line_ = 0;
    const EntityTemplate* template_ = &no_template_;
    std::uint32_t name_ = ImportPlan::none;
    std::optional<std::chrono::microseconds> ttl_;
    /// By id.
    std::vector<Draft> drafts_;
    std::vector<ComponentId> given_;
    std::vector<ComponentId> lacked_;
};

/// Gives all of a file's entities to the builder, and stops at its first fault. An error has its
/// place.
using FileReader =
    std::function<Result<void>(InputFile& input, PlanBuilder& builder, Progress& progress)>;

Result<ImportPlan> read_plan(InputFile& input, const FileReader& reader, const Catalog& catalog,
                             const ServerLimits& limits, Progress& progress,
                             PlanOptions options = {});

}  // namespace ecsd::cli
