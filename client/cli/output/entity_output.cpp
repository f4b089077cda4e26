#include "cli/output/entity_output.hpp"

#include <cstdint>
#include <string>

#include "base/failure.hpp"
#include "cli/output/entity_tables.hpp"
#include "cli/output/stale_references.hpp"
#include "notation/entity_sheet.hpp"
#include "notation/operand_text.hpp"
#include "values/value_handles.hpp"

namespace ecsd::cli {
namespace {

/// What to call after each entity is written. It says whether to go on.
auto entity_counter(const EntityListing& listing, const Output& output, Progress& progress) {
    static constexpr std::uint64_t entities_per_update = 1024;
    return [&, written = std::uint64_t{0}]() mutable {
        if (++written % entities_per_update == 0) {
            progress.show("Writing", written, written, listing.size());
        }
        return output.is_open();
    };
}

}  // namespace

void print_json_lines(const EntityListing& listing, Output& output, Progress progress,
                      const HandleFilter& keep) {
    auto goes_on = entity_counter(listing, output, progress);
    std::string line;
    listing.for_each([&](const ListedEntity& listed) {
        line.clear();
        write_entity_json(line, listed.entity, listed.name, listed.values, keep, listed.ttl);
        output.line(line);
        return goes_on();
    });
}

Result<void> print_sheet(const EntityListing& listing, std::span<const std::string> leading,
                         Output& output, Progress progress, const HandleFilter& keep) {
    const auto names = component_names(leading);
    ECSD_TRY(names);
    auto out = output.csv_writer();
    return write_entity_sheet(listing, {*names, keep, entity_counter(listing, output, progress)},
                              out);
}

void print_entities(Client& client, const EntityListing& listing, std::size_t cell_bytes,
                    Output& output) {
    if (output.wants_json()) {
        print_json_lines(listing, output, Progress(false));
        return;
    }
    const auto stale = find_stale_references(client, [&](const HandleFilter& visit) {
        listing.for_each([&](const ListedEntity& listed) {
            for (const auto& value : listed.values) {
                // Unlike `for_each_handle`, this verifies a document first.
                if (has_handles(*value.component)) {
                    json_text(value, visit);
                }
            }
            return true;
        });
    });
    print_entity_tables(listing, cell_bytes, stale, output);
}

}  // namespace ecsd::cli
