// The commands about descriptions.

#include <algorithm>
#include <string_view>

#include "cpp/requests/command_encoder.hpp"
#include "cpp/requests/request_plan.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "types/description_codec.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {
namespace {

Offset<flatbuffers::Vector<Offset<wire::Component>>> write_descriptions(
    std::span<const Component> components, flatbuffers::FlatBufferBuilder& builder) {
    std::vector<Offset<wire::Component>> tables;
    for (const Component& component : components) {
        tables.push_back(encode_description(builder, component));
    }
    return builder.CreateVector(tables);
}

bool renames_enum_values(const Component& component) {
    return std::ranges::any_of(used_types(component).enums, [](const EnumType* type) {
        return std::ranges::any_of(type->values,
                                   [](const EnumValue& value) { return !value.was.empty(); });
    });
}

Result<void> prepare_to_send(const Component& component, RequestPlan& plan) {
    ECSD_TRY(check_description(component));
    for (const std::string_view feature : features_to_keep(component)) {
        plan.need(feature);
    }
    return {};
}

}  // namespace

// A template can come before what it uses only within one piece, so this is cut reluctantly.
Result<void> CommandEncoder::encode(const Define& define) {
    note_write();
    command().answer = Answer::descriptions;
    command().defines = true;
    Cost cost{.rows = define.components.size(), .cut_reluctantly = true};
    for (const Component& component : define.components) {
        ECSD_TRY(prepare_to_send(component, plan_));
        cost.extra_bytes.push_back(description_bytes(component));
    }
    return add_pieces(cost, [&](Run run) {
        return wire::CreateDefine(
            frame_.builder(),
            write_descriptions(define.components.subspan(run.first, run.count), frame_.builder()));
    });
}

// It has no rows, because the server must see all of it to make a plan.
Result<void> CommandEncoder::encode(const Migrate& migrate) {
    const MigrateOptions& options = migrate.options;
    if (!options.dry_run) {
        note_write();
        command().defines = true;
    }
    command().answer = Answer::migration;
    const Names undefine(options.undefine);
    Cost names{.rows = undefine.size()};
    add_cost(undefine, names);
    Cost cost{.fixed_bytes = names.bytes_of({0, names.rows})};
    for (const Component& component : migrate.components) {
        ECSD_TRY(prepare_to_send(component, plan_));
        cost.fixed_bytes += description_bytes(component);
        if (renames_enum_values(component)) {
            plan_.need(enum_renames_feature);
        }
    }
    return add_pieces(cost, [&](Run /*run*/) {
        const auto components = write_descriptions(migrate.components, frame_.builder());
        return wire::CreateMigrate(frame_.builder(), components,
                                   write(undefine, {0, names.rows}, frame_), options.allow_loss,
                                   options.dry_run);
    });
}

Result<void> CommandEncoder::encode(const Describe& describe) {
    command().answer = Answer::descriptions;
    command().is_internal = describe.is_internal;
    Cost cost{.rows = describe.names.size()};
    add_cost(describe.names, cost);
    return add_pieces(cost, [&](Run run) {
        return wire::CreateDescribe(frame_.builder(),
                                    run.count == 0 ? 0 : write(describe.names, run, frame_));
    });
}

}  // namespace ecsd::detail
