#include "debugger/debugger.hpp"

#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "debugger/excerpt.hpp"
#include "debugger/inquiry.hpp"
#include "history/printing/printer.hpp"
#include "history/search_codec.hpp"
#include "json/parameter_json.hpp"
#include "sheet/columns.hpp"

namespace ecsd::debugger {
namespace {

std::vector<SheetColumn> latest_columns(const Inquiry& inquiry) {
    const auto excerpt = Excerpt::open(inquiry, inquiry.recording.end());
    return excerpt ? sheet_columns((*excerpt)->world().catalog(), *inquiry.search.component)
                   : std::vector<SheetColumn>{};
}

}  // namespace

Result<bool> search_directory(const SearchOptions& options) {
    if (options.csv && options.json) {
        return failure(ErrorCode::invalid_argument, "give either --json or --format csv");
    }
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
    const Inquiry inquiry{search, *recording};
    if (options.csv) {
        printer.use_csv(search, [&] { return latest_columns(inquiry); });
    }
    ECSD_TRY(printer.finish(answer(inquiry, printer)));
    return search.kind != Search::Kind::find || printer.has_printed();
}

}  // namespace ecsd::debugger
