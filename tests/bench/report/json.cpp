#include <nlohmann/json.hpp>

#include "bench/report/report.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Series& series) {
    if (series.samples.empty()) {
        return nullptr;
    }
    return {{"median", series.median()}, {"spread", series.spread()}, {"samples", series.samples}};
}

Json json_of(const Row& row) {
    Json json{{"scenario", row.scenario},
              {"work", row.work},
              {"unit", row.unit},
              {"ecsd", json_of(row.ours)}};
    if (row.theirs) {
        json["peer"] = row.theirs->peer;
        json["theirs"] = json_of(*row.theirs);
        json["ratio"] = row.ratio() ? Json(*row.ratio()) : Json();
    }
    if (row.target) {
        json["target"] = {{"of", row.target->is_ratio() ? "ratio" : "median"},
                          {row.target->is_ceiling() ? "at_most" : "at_least", row.target->value}};
        json["verdict"] = row.verdict() == Verdict::met      ? "met"
                          : row.verdict() == Verdict::missed ? "missed"
                                                             : "not_measured";
    }
    return json;
}

Json json_of(const KindRow& row) {
    return {{"kind", row.kind},
            {"push", json_of(row.push)},
            {"read", json_of(row.read)},
            {"full_bytes", row.full_bytes},
            {"empty_bytes", row.empty_bytes}};
}

Json json_of(const Failure& failure) {
    return {{"scenario", failure.scenario}, {"cause", failure.cause}};
}

template <class Line>
Json array_of(const std::vector<Line>& rows) {
    auto array = Json::array();
    for (const Line& row : rows) {
        array.push_back(json_of(row));
    }
    return array;
}

}  // namespace

std::string as_json(const Report& report) {
    const Json json{{"setting", report.setting},
                    {"rows", array_of(report.rows)},
                    {"collections", array_of(report.kinds)},
                    {"notes", report.notes},
                    {"failures", array_of(report.failures)}};
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace bench
