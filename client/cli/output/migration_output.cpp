#include "cli/output/migration_output.hpp"

#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"

namespace ecsd::cli {
namespace {

using NamesBySlot = std::map<std::uint32_t, std::string>;

/// The migration may have been made, so a failure here costs only the names.
NamesBySlot names_of_lossy_entities(const Migrated& migrated, Client& client) {
    std::vector<Entity> lossy_entities;
    for (const auto& change : migrated.plan) {
        if (change.lossy_entities > 0) {
            lossy_entities.push_back(change.first_lossy_entity);
        }
    }
    NamesBySlot names;
    if (lossy_entities.empty()) {
        return names;
    }
    if (const auto rows = client.get_raw(lossy_entities, {.names = true}, IfUnable::skip)) {
        for (const auto& chunk : rows->chunks) {
            for (std::size_t row = 0; row < chunk.entities.size(); ++row) {
                names[chunk.entities[row].slot] = chunk.names[row];
            }
        }
    }
    return names;
}

void print_changes(const Migrated& migrated, Output& output) {
    Table table({"COMPONENT", "ENTITIES", "CHANGE"});
    table.align_right({1});
    for (const auto& change : migrated.plan) {
        if (output.wants_json()) {
            output.line(JsonObject{}
                            .text("kind", "change")
                            .text("component", change.component)
                            .text("change", change.text)
                            .number("entities", change.entities)
                            .finish());
        } else {
            table.add({change.component, with_commas(change.entities), change.text});
        }
    }
    table.print(output);
}

std::string loss_json(const SchemaChange& change, const std::string& name) {
    JsonObject object;
    object.text("kind", "loss").text("component", change.component);
    object.number("lossy_entities", change.lossy_entities);
    object.text("entity", to_string(change.first_lossy_entity));
    object.text_if_any("name", name);
    return object.text("loss", change.loss).finish();
}

std::string loss_sentence(const SchemaChange& change, const std::string& name, bool is_dry_run) {
    return printable(fmt::format("{} {} data in {}{} {}{}: {}", entity_count(change.lossy_entities),
                                 is_dry_run ? "would lose" : "lost", change.component,
                                 change.lossy_entities > 1 ? ", first" : ", namely",
                                 to_string(change.first_lossy_entity),
                                 name.empty() ? "" : " (" + in_quotes(name) + ")", change.loss));
}

std::string template_loss_json(const SchemaChange& change) {
    JsonObject object;
    object.text("kind", "template_loss").text("template", change.component);
    return object.text("loss", change.loss).finish();
}

std::string template_loss_sentence(const SchemaChange& change, bool is_dry_run) {
    return printable(fmt::format("The template {} {} data: {}", change.component,
                                 is_dry_run ? "would lose" : "lost", change.loss));
}

}  // namespace

void print_migration(const Migrated& migrated, bool is_dry_run, Client& client, Output& output) {
    if (migrated.plan.empty() && migrated.count > 0) {
        print_message("warning: the changes were made, but their list was lost with a connection");
        return;
    }
    print_changes(migrated, output);
    auto names = names_of_lossy_entities(migrated, client);
    for (const auto& change : migrated.plan) {
        if (change.lossy_entities > 0) {
            const auto& name = names[change.first_lossy_entity.slot];
            output.line(output.wants_json() ? loss_json(change, name)
                                            : loss_sentence(change, name, is_dry_run));
        } else if (!change.loss.empty()) {
            output.line(output.wants_json() ? template_loss_json(change)
                                            : template_loss_sentence(change, is_dry_run));
        }
    }
    if (!output.wants_json() && (is_dry_run || migrated.plan.empty())) {
        output.line(migrated.plan.empty() ? "There is nothing to change."
                                          : "This was a dry run: nothing has changed.");
    }
}

}  // namespace ecsd::cli
