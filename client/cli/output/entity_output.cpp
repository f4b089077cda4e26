#include "cli/output/entity_output.hpp"

#include <string>

#include "cli/output/entity_tables.hpp"
#include "cli/output/stale_references.hpp"
#include "values/value_handles.hpp"

namespace ecsd::cli {

void print_json_lines(const EntityListing& listing, Output& output, Progress progress,
                      const HandleFilter& keep) {
    static constexpr std::uint64_t entities_per_update = 1024;
    std::uint64_t written = 0;
    std::string line;
    listing.for_each([&](const ListedEntity& listed) {
        line.clear();
        write_entity_json(line, listed.entity, listed.name, listed.values, keep, listed.ttl);
        output.line(line);
        if (++written % entities_per_update == 0) {
            progress.show("Writing", written, written, listing.size());
        }
        return output.is_open();
    });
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
                if (std::string unused; has_handles(*value.component)) {
                    write_json(unused, value, visit);
                }
            }
            return true;
        });
    });
    print_entity_tables(listing, cell_bytes, stale, output);
}

}  // namespace ecsd::cli
