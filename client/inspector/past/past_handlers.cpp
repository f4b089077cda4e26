#include "inspector/past/past_handlers.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ecsd/event.hpp>

#include "base/failure.hpp"
#include "inspector/past/history_page.hpp"
#include "inspector/past/series.hpp"
#include "json/json_object.hpp"
#include "notation/operand_text.hpp"
#include "notation/restoration_json.hpp"
#include "spelling/entity_reference.hpp"

namespace ecsd::inspector {
namespace {

constexpr std::int64_t max_tail = 25'600;
constexpr std::size_t max_changes_each_way = 20'000;
constexpr std::size_t max_notes = 8;
/// How often a search that has nothing to say looks whether its page is still there.
constexpr std::chrono::milliseconds attention{100};

std::optional<std::string> if_given(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional<std::string>{text};
}

/// Gives `visit` each change until that returns false, and answers with the search's `notes`.
Result<JsonObject> visit_history(Client& client, const http::Request& request,
                                 const HistoryOptions& search,
                                 const std::function<bool(const events::Event&)>& visit) {
    auto found = client.history(request["entity"], search);
    ECSD_TRY(found);
    std::vector<std::string> notes;
    for (bool goes_on = true; goes_on && !found->is_done();) {
        if (request.is_abandoned()) {
            return failure(ErrorCode::shutting_down, "the search was cancelled");
        }
        const auto event = found->next(attention);
        ECSD_TRY(event);
        if (!*event) {
            continue;
        }
        if ((*event)->change() != nullptr) {
            goes_on = visit(**event);
        } else if (const auto* remark = (*event)->remark();
                   remark != nullptr && notes.size() < max_notes) {
            notes.push_back(remark->text);
        }
    }
    return JsonObject{}.array("notes", notes, json_string);
}

}  // namespace

Result<std::string> read_history(Client& client, const http::Request& request) {
    const auto tail = cli::parse_integer("tail", request["tail"], 1, max_tail);
    ECSD_TRY(tail);
    const HistoryOptions search{.component = if_given(request["component"]),
                                .since = if_given(request["since"]),
                                .until = if_given(request["until"]),
                                .tail = static_cast<std::uint64_t>(*tail)};
    HistoryPage page(*search.tail, !search.component);
    Sequence seen = client.position().sequence;
    auto json = visit_history(client, request, search, [&](const events::Event& event) {
        page.add(event);
        seen = std::max(seen, event.heading->sequence);
        return true;
    });
    ECSD_TRY(json);
    return page.add_to(json->number("sequence", number(seen))).finish();
}

Result<std::string> read_changes(Client& client, const http::Request& request) {
    const auto around = cli::parse_integer("around", request["around"], 0, INT64_MAX);
    ECSD_TRY(around);
    const HistoryOptions search{.component = if_given(request["component"])};
    std::deque<std::uint64_t> changes;
    std::size_t later = 0;
    bool has_earlier = false;
    auto json = visit_history(client, request, search, [&](const events::Event& event) {
        const auto sequence = number(event.heading->sequence);
        const bool counts = search.component || event.kind != events::Kind::sample;
        if (!counts || (!changes.empty() && changes.back() == sequence)) {
            return true;
        }
        changes.push_back(sequence);
        if (std::cmp_greater(sequence, *around)) {
            ++later;
        } else if (changes.size() > max_changes_each_way) {
            changes.pop_front();
            has_earlier = true;
        }
        return later < max_changes_each_way;
    });
    ECSD_TRY(json);
    return json->json("changes", fmt::format("[{}]", fmt::join(changes, ",")))
        .boolean("has_earlier", has_earlier)
        .boolean("has_later", later == max_changes_each_way)
        .finish();
}

Result<std::string> read_series(Client& client, const http::Request& request) {
    const HistoryOptions search{.component = std::string(request["field"]),
                                .since = if_given(request["since"])};
    Series series;
    auto json = visit_history(client, request, search, [&](const events::Event& event) {
        series.add(event);
        return true;
    });
    ECSD_TRY(json);
    return series.add_to(*json).finish();
}

Result<std::string> restore_entity(Client& client, const http::Request& request) {
    const auto entity = parse_reference(request["entity"]);
    ECSD_TRY(entity);
    const RestoreOptions options{.take_back = !request["take_back"].empty(),
                                 .dry_run = !request["dry_run"].empty()};
    const auto report = entity->name.empty()
                            ? client.restore(entity->handle, request["at"], options)
                            : client.restore(entity->name, request["at"], options);
    ECSD_TRY(report);
    return cli::restoration_json(*report);
}

}  // namespace ecsd::inspector
