#include "debugger/debugger.hpp"

#include <utility>

#include "base/failure.hpp"
#include "debugger/inquiry.hpp"
#include "history/printing/printer.hpp"
#include "history/search_codec.hpp"
#include "json/parameter_json.hpp"

namespace ecsd::debugger {

Result<bool> search_directory(const SearchOptions& options) {
    Search search = options.search;
    auto parameters = read_parameters(options.parameters);
    if (!parameters) {
        return at_place("--param", parameters.error());
    }
    search.params = std::move(*parameters);
    ECSD_TRY(check_search(search));

    events::Printer printer("ecsd", options.json);
    const auto recording = replay::Recording::open(options.directory, notes_to(printer));
    ECSD_TRY(recording);
    ECSD_TRY(printer.finish(answer({search, *recording}, printer)));
    return search.kind != Search::Kind::find || printer.has_printed();
}

}  // namespace ecsd::debugger
