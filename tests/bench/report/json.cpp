#include <stdexcept>

#include <nlohmann/json.hpp>

#include "bench/report/report.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Series& series) {
    if (series.samples.empty()) {
        return nullptr;
    }
    if (series.is_of_runs) {
        return {{"median", series.median()}, {"runs", series.samples}};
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
        if (row.ours.is_of_runs) {
            json["ratios"] = row.ratios();
        }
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

Series series_in(const Json& json, const std::string& peer) {
    if (json.contains("runs")) {
        throw std::runtime_error("it has been combined already");
    }
    return {peer,
            json.is_null() ? std::vector<double>{} : json.at("samples").get<std::vector<double>>()};
}

Target target_in(const Json& json) {
    using enum Target::Kind;
    const bool is_ratio = json.at("of") == "ratio";
    if (json.contains("at_most")) {
        return {is_ratio ? at_most_times_peer : at_most, json.at("at_most")};
    }
    return {is_ratio ? times_peer : at_least, json.at("at_least")};
}

Row row_in(const Json& json) {
    Row row{.work = json.at("work"),
            .unit = json.at("unit"),
            .ours = series_in(json.at("ecsd"), "ecsd"),
            .scenario = json.at("scenario")};
    if (json.contains("peer")) {
        row.theirs = series_in(json.at("theirs"), json.at("peer"));
    }
    if (json.contains("target")) {
        row.target = target_in(json.at("target"));
    }
    return row;
}

}  // namespace

Report from_json(const std::string& text) {
    const auto json = Json::parse(text);
    Report report{.setting = json.at("setting"), .notes = json.at("notes")};
    for (const Json& row : json.at("rows")) {
        report.rows.push_back(row_in(row));
    }
    for (const Json& row : json.at("collections")) {
        report.kinds.push_back({row.at("kind"), series_in(row.at("push"), "ecsd"),
                                series_in(row.at("read"), "ecsd"), row.at("full_bytes"),
                                row.at("empty_bytes")});
    }
    for (const Json& failure : json.at("failures")) {
        report.failures.push_back({failure.at("scenario"), failure.at("cause")});
    }
    return report;
}

std::string as_json(const Report& report) {
    const Json json{{"setting", report.setting},
                    {"rows", array_of(report.rows)},
                    {"collections", array_of(report.kinds)},
                    {"notes", report.notes},
                    {"failures", array_of(report.failures)}};
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace bench
