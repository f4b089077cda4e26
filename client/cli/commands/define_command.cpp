#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "canonical/key_order.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/migration_output.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"
#include "notation/operand_text.hpp"
#include "schema_file/rehearsal.hpp"
#include "schema_file/schema_reader.hpp"
#include "types/attribute_table.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "wire/features.hpp"

namespace ecsd::cli {
namespace {

Result<std::vector<Declaration>> read_files(const Arguments& arguments) {
    std::vector<Declaration> all;
    for (const auto& path : arguments.operands) {
        const auto declarations = read_schema(path, arguments.include_folders);
        ECSD_TRY(declarations);
        if (declarations->empty()) {
            print_message(fmt::format("warning: {} declares no components", path));
        }
        all.insert(all.end(), declarations->begin(), declarations->end());
    }
    return all;
}

void warn_of_shared_short_names(const Rehearsal& rehearsal, const Catalog& world) {
    for (const auto& step : rehearsal.steps) {
        const Component* component = step.component;
        const auto short_name = without_namespace(component->name);
        const auto* before = world.try_find(component->name);
        const auto* holder = rehearsal.catalog.try_find(short_name);
        const bool is_new_name = before == nullptr || before->name != component->name;
        if (is_new_name && component->short_name.empty() && holder != nullptr) {
            print_message(fmt::format("warning: {} already means {}, so write {} in full",
                                      short_name, holder->name, component->name));
        }
    }
}

/// The fields that are keys, as `type.field`.
std::set<std::string> keys_of(const Component& component) {
    std::set<std::string> keys;
    with_edited_fields(component, [&](std::string_view owner, const Field& field) {
        if (field.attributes.contains(key_attribute)) {
            keys.insert(fmt::format("{}.{}", owner, field.name));
        }
        return false;
    });
    return keys;
}

void warn_of_unsorted_values(const Rehearsal& rehearsal, const Catalog& world) {
    for (const Component* component : rehearsal.catalog.all()) {
        if (component->document && world.contains(component->id) &&
            has_keyed_vectors(*component->document) &&
            keys_of(world[component->id]) != keys_of(*component)) {
            print_message(fmt::format(
                "warning: {} gains a key, by which its vectors are sorted from now on. To sort "
                "those that are stored already, define it with --migrate",
                component->name));
        }
    }
}

/// A dry run sends nothing, so the client library has no chance to refuse it.
Result<void> check_server_can_keep(const Rehearsal& rehearsal, const ServerInfo& server) {
    for (const Component& component : rehearsal.components) {
        for (const std::string_view feature : features_to_keep(component)) {
            if (std::ranges::count(server.features, feature) == 0) {
                return missing_feature(feature);
            }
        }
    }
    return {};
}

void warn_of_ignored_keys(const Rehearsal& rehearsal) {
    for (const Component& component : rehearsal.components) {
        if (component.document && has_keyed_vectors(*component.document)) {
            print_message(
                fmt::format("warning: this server is too old to sort the keyed vectors of {}. "
                            "Upgrade ecsd, and define it again",
                            component.name));
        }
    }
}

void print(const Rehearsal& rehearsal, bool is_dry_run, Output& output) {
    using enum Rehearsal::Outcome;
    Table table({"COMPONENT", "STATUS"});
    for (const auto& [component, outcome] : rehearsal.steps) {
        const auto* change = outcome == added      ? "added"
                             : outcome == replaced ? "replaced"
                                                   : "extended";
        if (output.wants_json()) {
            JsonObject object;
            object.text("component", component->name).boolean("new", outcome == added);
            if (outcome != added && outcome != unchanged) {
                object.boolean(change, true);
            }
            output.line(object.finish());
        } else if (outcome == unchanged) {
            table.add({component->name, "unchanged"});
        } else {
            table.add(
                {component->name, fmt::format("{}{}", is_dry_run ? "would be " : "", change)});
        }
    }
    table.print(output);
}

Result<void> migrate(Client& client, const std::vector<Component>& components,
                     std::vector<std::string> undefine, const Arguments& arguments,
                     Output& output) {
    const auto migrated =
        client.migrate(components, {std::move(undefine), arguments.allow_loss, arguments.dry_run});
    ECSD_TRY(migrated);
    print_migration(*migrated, arguments.dry_run, client, output);
    return {};
}

}  // namespace

Result<void> run_define(const Arguments& arguments, Output& output) {
    if (arguments.allow_loss && !arguments.migrate) {
        return failure(ErrorCode::invalid_argument, "--allow-loss needs --migrate");
    }
    const auto declarations = read_files(arguments);
    ECSD_TRY(declarations);
    auto world = open_world(arguments);
    ECSD_TRY(world);
    const auto rehearsal = rehearse(world->catalog, *declarations,
                                    arguments.migrate ? MayConvert::yes : MayConvert::no);
    if (!rehearsal) {
        return with_outcome(rehearsal.error(), "Nothing was defined.");
    }
    if (arguments.migrate) {
        ECSD_TRY(migrate(world->client, rehearsal->components, {}, arguments, output));
    } else {
        if (arguments.dry_run) {
            ECSD_TRY(check_server_can_keep(*rehearsal, world->client.server()));
        } else {
            ECSD_TRY(world->client.define(rehearsal->components));
        }
        print(*rehearsal, arguments.dry_run, output);
    }
    if (std::ranges::count(world->client.server().features, field_attributes_feature) == 0) {
        warn_of_ignored_keys(*rehearsal);
    } else if (!arguments.migrate) {
        warn_of_unsorted_values(*rehearsal, world->catalog);
    }
    warn_of_shared_short_names(*rehearsal, world->catalog);
    return {};
}

Result<void> run_undefine(const Arguments& arguments, Output& output) {
    const auto names = component_names(arguments.operands);
    ECSD_TRY(names);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    return migrate(*client, {}, {names->begin(), names->end()}, arguments, output);
}

}  // namespace ecsd::cli
