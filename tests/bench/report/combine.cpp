#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "bench/report/report.hpp"

namespace bench {
namespace {

bool is_same_work(const Row& one, const Row& other) {
    const auto peer_of = [](const Row& row) { return row.theirs ? row.theirs->peer : ""; };
    return one.scenario == other.scenario && one.work == other.work && one.unit == other.unit &&
           peer_of(one) == peer_of(other);
}

void add_run(Series& runs, const Series& run) {
    runs.peer = run.peer;
    runs.is_of_runs = true;
    if (!run.samples.empty()) {
        runs.samples.push_back(run.median());
    }
}

// A row that earlier runs lack goes after the one that it follows in this run.
void add_run(std::vector<Row>& rows, const std::vector<Row>& run) {
    auto next = rows.begin();
    for (const Row& row : run) {
        auto found = std::find_if(next, rows.end(),
                                  [&](const Row& known) { return is_same_work(known, row); });
        if (found == rows.end()) {
            found =
                rows.insert(next, {.work = row.work, .unit = row.unit, .scenario = row.scenario});
        }
        found->target = row.target;
        add_run(found->ours, row.ours);
        if (row.theirs) {
            add_run(found->theirs ? *found->theirs : found->theirs.emplace(), *row.theirs);
        }
        next = found + 1;
    }
}

// Sizes do not vary, so they are the last run's.
void add_run(std::vector<KindRow>& kinds, const std::vector<KindRow>& run) {
    for (const KindRow& row : run) {
        const auto found = std::ranges::find(kinds, row.kind, &KindRow::kind);
        KindRow& kind = found != kinds.end() ? *found : kinds.emplace_back();
        kind.kind = row.kind;
        add_run(kind.push, row.push);
        add_run(kind.read, row.read);
        kind.full_bytes = row.full_bytes;
        kind.empty_bytes = row.empty_bytes;
    }
}

}  // namespace

Report combine(const std::vector<Report>& runs) {
    Report all{.setting = runs.at(0).setting};
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Report& run = runs[i];
        if (const auto [first, other] = std::ranges::mismatch(all.setting, run.setting);
            run.setting != all.setting) {
            throw std::runtime_error(fmt::format(R"(run {} has "{}" where the first has "{}")",
                                                 i + 1, other != run.setting.end() ? *other : "",
                                                 first != all.setting.end() ? *first : ""));
        }
        add_run(all.rows, run.rows);
        add_run(all.kinds, run.kinds);
        all.failures.insert(all.failures.end(), run.failures.begin(), run.failures.end());
        for (const auto& note : run.notes) {
            if (std::ranges::count(all.notes, note) == 0) {
                all.notes.push_back(note);
            }
        }
    }
    all.setting.push_back(fmt::format(
        "Combined: each figure is the median of {} whole runs, with their range in brackets",
        runs.size()));
    for (const Row& row : all.rows) {
        if (const auto count = row.ours.samples.size(); count < runs.size()) {
            all.notes.push_back(fmt::format("{}: only {} of the runs.", row.title(), count));
        }
    }
    return all;
}

}  // namespace bench
