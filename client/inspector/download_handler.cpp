#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "http/http_limits.hpp"
#include "inspector/handlers.hpp"
#include "inspector/messages.hpp"
#include "inspector/sort_key.hpp"
#include "notation/entity_listing.hpp"
#include "notation/entity_sheet.hpp"
#include "sheet/csv_writer.hpp"

namespace ecsd::inspector {
namespace {

/// About as many as a spreadsheet holds.
constexpr std::uint64_t max_download_rows = 1'000'000;
/// The HTTP server holds the whole file, and must have room for other answers beside it.
constexpr std::size_t max_download_bytes = http::max_held_bytes / 4 * 3;

Error too_large_to_download(const std::string& limit) {
    return failure(ErrorCode::limit_exceeded,
                   "the table has more than {}; narrow the query, or use `ecsctl query --format "
                   "csv`",
                   limit);
}

}  // namespace

Result<http::Response> download_rows(World world, const http::Request& request) {
    const auto filter = filter_of(world, request);
    ECSD_TRY(filter);
    const auto sort = SortKey::parse(world.catalog, request["sort"]);
    ECSD_TRY(sort);
    const auto count = world.client.count(*filter);
    ECSD_TRY(count);
    if (*count > max_download_rows) {
        return too_large_to_download(fmt::format("{} rows", max_download_rows));
    }
    auto batch = world.client.batch();
    const auto listing = cli::EntityListing::fetch(
        batch, batch.query_raw(*filter, {.others = true, .names = true, .ttls = true},
                               {.order_by = *sort ? (*sort)->order() : ""}));
    ECSD_TRY(listing);

    http::Response response{"text/csv; charset=utf-8"};
    const auto fits = [&] { return response.body.size() <= max_download_bytes; };
    CsvWriter out(CsvDestination::file, [&](std::string_view row) { response.body += row; });
    const auto leading = split(request["columns"], ", ");
    ECSD_TRY(cli::write_entity_sheet(*listing, {.leading = leading, .goes_on = fits}, out));
    if (!fits()) {
        return too_large_to_download(byte_size(max_download_bytes));
    }
    return response;
}

}  // namespace ecsd::inspector
