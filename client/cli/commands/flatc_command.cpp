#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/entity_change.hpp"
#include "cli/remote_world.hpp"
#include "json/documents/flatc_writer.hpp"
#include "notation/entity_listing.hpp"
#include "notation/remote_names.hpp"

namespace ecsd::cli {

Result<void> run_get_for_flatc(const Arguments& arguments, Output& output) {
    if (arguments.operands.size() != 2) {
        return failure(ErrorCode::invalid_argument,
                       "--flatc prints one document, as in `get --flatc hero Quest`");
    }
    const auto target = parse_target(arguments.operands.front());
    ECSD_TRY(target);
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    auto batch = client->batch();
    const auto listing = EntityListing::fetch(
        batch,
        batch.get_raw(*target, {.components = {arguments.operands.back()}}, if_unable(arguments)));
    ECSD_TRY(listing);
    if (report_skipped(listing->skipped(), arguments, output)) {
        return {};
    }
    ComponentValue value{};
    listing->for_each([&](const ListedEntity& listed) {
        value = listed.values.front();
        return false;
    });
    if (value.component == nullptr || !value.component->document) {
        return failure(ErrorCode::invalid_argument, "--flatc prints a document, which {} is not",
                       in_quotes(arguments.operands.back()));
    }
    const auto json = flatc_json(*value.component->document, value.bytes);
    ECSD_TRY(json);
    output.line(*json);
    return {};
}

}  // namespace ecsd::cli
