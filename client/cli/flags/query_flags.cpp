#include "cli/flags/query_flags.hpp"

#include <optional>
#include <utility>

#include "base/failure.hpp"
#include "cli/remote_world.hpp"
#include "json/parameter_json.hpp"
#include "notation/collection_operand.hpp"
#include "notation/operand_text.hpp"

namespace ecsd::cli {

Result<void> read_parameter_flags(Arguments& arguments) {
    auto parameters = read_parameters(arguments.typed_parameters);
    if (!parameters) {
        return at_place("--param", parameters.error());
    }
    arguments.parameters = *std::move(parameters);
    return {};
}

bool has_filter(const Arguments& arguments) {
    return !arguments.with.empty() || !arguments.without.empty() || !arguments.where.empty();
}

Result<Filter> filter_of(const Arguments& arguments) {
    const auto with = component_keys(arguments.with);
    ECSD_TRY(with);
    const auto without = component_keys(arguments.without);
    ECSD_TRY(without);
    return Filter{*with, *without, arguments.where, arguments.parameters};
}

Result<std::vector<ComponentKey>> keys_with_ranges(std::span<const std::string> lists,
                                                   Client& client,
                                                   std::vector<ElementRange>& ranges) {
    const auto names = component_names(lists);
    ECSD_TRY(names);
    std::vector<ComponentKey> keys;
    std::optional<Catalog> catalog;
    for (const auto name : *names) {
        if (name.find('[') == std::string_view::npos) {
            keys.emplace_back(name);
            continue;
        }
        if (!catalog) {
            auto fetched = fetch_catalog(client);
            ECSD_TRY(fetched);
            catalog = *std::move(fetched);
        }
        const auto range = parse_range(name, *catalog);
        ECSD_TRY(range);
        keys.push_back(range->component);
        ranges.push_back(*range);
    }
    return keys;
}

Result<Selection> selection_of(const Arguments& arguments, Client& client) {
    Selection selection{.others = arguments.show.empty(), .names = true, .ttls = true};
    const auto shown = keys_with_ranges(arguments.show, client, selection.ranges);
    ECSD_TRY(shown);
    selection.optional = *shown;
    return selection;
}

}  // namespace ecsd::cli
