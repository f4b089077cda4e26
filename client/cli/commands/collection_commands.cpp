#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/flags/flag_values.hpp"
#include "cli/output/stale_references.hpp"
#include "cli/output/value_cell.hpp"
#include "cli/remote_world.hpp"
#include "json/value_writer.hpp"
#include "notation/collection_operand.hpp"

namespace ecsd::cli {
namespace {

/// What an edit of the operands ENTITY COLLECTION needs.
struct CollectionEdit {
    Batch& batch;
    const Target& target;
    const Component& collection;
    ValueReader& reader;
};

using AddEdit = std::function<Result<Promised<Applied>>(const CollectionEdit&)>;

Result<void> edit_collection(const Arguments& arguments, Output& output, const AddEdit& add) {
    auto world = open_world(arguments);
    ECSD_TRY(world);
    const auto collection = parse_collection(arguments.operands[1], world->catalog);
    ECSD_TRY(collection);
    return change_entity(world->client, arguments, output, [&](Batch& batch, const Target& target) {
        ValueReader reader(name_resolver(world->client, batch));
        return add({batch, target, **collection, reader});
    });
}

Result<void> trim_to(std::int64_t length, const Arguments& arguments, Output& output) {
    return edit_collection(arguments, output, [&](const CollectionEdit& edit) {
        return edit.batch.trim(edit.target, edit.collection, length, if_unable(arguments));
    });
}

void print_elements(Client& client, const Field& element, std::span<const std::byte> bytes,
                    Output& output) {
    const auto for_each = [&](const auto& visit) {
        for (std::size_t at = 0; at + element.size() <= bytes.size(); at += element.size()) {
            visit(&bytes[at]);
        }
    };
    if (output.wants_json()) {
        for_each([&](const std::byte* one) { output.line(json_text(element, one)); });
        return;
    }
    const auto stale = find_stale_references(client, [&](const HandleFilter& visit) {
        for_each([&](const std::byte* one) { json_text(element, one, visit); });
    });
    for_each([&](const std::byte* one) { output.line(element_cell(element, one, stale)); });
}

}  // namespace

Result<void> run_push(const Arguments& arguments, Output& output) {
    const auto add = [&](const CollectionEdit& edit) -> Result<Promised<Applied>> {
        std::vector<std::byte> elements;
        for (const auto& operand : std::span(arguments.operands).subspan(2)) {
            ECSD_TRY(append_elements(operand, edit.collection, edit.reader, elements));
        }
        return edit.batch.push_raw(edit.target, Column::all(edit.collection, elements),
                                   {arguments.keep_count, if_unable(arguments)});
    };
    return edit_collection(arguments, output, add);
}

Result<void> run_pop(const Arguments& arguments, Output& output) {
    const auto count = arguments.how_many.value_or(1);
    if (!std::in_range<std::uint32_t>(count)) {
        return failure(ErrorCode::invalid_argument, "--count is at most {}", UINT32_MAX);
    }
    const auto target = parse_target(arguments.operands.front());
    ECSD_TRY(target);
    auto world = open_world(arguments);
    ECSD_TRY(world);
    const auto collection = parse_collection(arguments.operands[1], world->catalog);
    ECSD_TRY(collection);

    auto batch = world->client.batch();
    expect_condition(batch, *target, arguments);
    const auto popped =
        batch.pop_raw(*target, **collection,
                      {static_cast<std::uint32_t>(count), arguments.newest, if_unable(arguments)});
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    const auto rows = (*reply)[popped];
    for (const auto& skipped : rows.skipped) {
        print_skipped({{arguments.operands.front(), skipped.reason}}, output);
    }
    for (const auto& chunk : rows.chunks) {
        print_elements(world->client, (*collection)->element, chunk.columns.at(0)[0], output);
    }
    return {};
}

Result<void> run_insert(const Arguments& arguments, Output& output) {
    if (!arguments.index) {
        return failure(ErrorCode::invalid_argument,
                       "insert needs --index: 0 makes the element the oldest, and -1 the newest");
    }
    const std::int64_t index = *arguments.index;
    const auto add = [&](const CollectionEdit& edit) -> Result<Promised<Applied>> {
        const auto element = parse_element(arguments.operands.back(), edit.collection, edit.reader);
        ECSD_TRY(element);
        return edit.batch.insert_raw(edit.target, index, Column::all(edit.collection, *element),
                                     if_unable(arguments));
    };
    return edit_collection(arguments, output, add);
}

Result<void> run_erase(const Arguments& arguments, Output& output) {
    if (arguments.index.has_value() == (arguments.operands.size() == 3)) {
        return failure(ErrorCode::invalid_argument,
                       "erase takes either the element, in JSON, or its --index");
    }
    const auto add = [&](const CollectionEdit& edit) -> Result<Promised<Applied>> {
        if (arguments.index) {
            return edit.batch.erase_at(edit.target, edit.collection, *arguments.index,
                                       if_unable(arguments));
        }
        const auto element = parse_element(arguments.operands.back(), edit.collection, edit.reader);
        ECSD_TRY(element);
        return edit.batch.erase_value_raw(edit.target, Column::all(edit.collection, *element),
                                          if_unable(arguments));
    };
    return edit_collection(arguments, output, add);
}

Result<void> run_trim(const Arguments& arguments, Output& output) {
    const auto length = parse_integer("LENGTH", arguments.operands.back(), 0, INT64_MAX);
    ECSD_TRY(length);
    return trim_to(*length, arguments, output);
}

Result<void> run_clear(const Arguments& arguments, Output& output) {
    return trim_to(0, arguments, output);
}

}  // namespace ecsd::cli
