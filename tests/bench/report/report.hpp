#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// The value that `share` of the samples do not exceed.
double quantile(std::vector<double> samples, double share);

/// One peer's repeated measurements of one thing. A peer that is absent has no samples.
struct Series {
    std::string peer;
    std::vector<double> samples;
    /// Each sample is the median of one whole run.
    bool is_of_runs = false;

    double median() const;
    /// Half the distance between the quartiles, as a share of the median.
    double spread() const;
};

struct Target {
    enum class Kind : std::uint8_t {
        /// ecsd's median is at least `value` times the peer's.
        times_peer,
        /// ecsd's median is no more than `value` times the peer's.
        at_most_times_peer,
        /// ecsd's median is no more than `value`.
        at_most,
        /// ecsd's median is no less than `value`.
        at_least,
    };

    Kind kind;
    double value;

    bool is_ceiling() const { return kind == Kind::at_most || kind == Kind::at_most_times_peer; }
    bool is_ratio() const { return kind == Kind::times_peer || kind == Kind::at_most_times_peer; }
};

inline Target times(double ratio) {
    return {Target::Kind::times_peer, ratio};
}

inline Target at_most_times(double ratio) {
    return {Target::Kind::at_most_times_peer, ratio};
}

enum class Verdict : std::uint8_t { no_target, met, missed, not_measured };

/// One line of the table: ecsd beside one other peer, or alone.
struct Row {
    std::string work;
    std::string unit;
    Series ours;
    std::optional<Series> theirs;
    std::optional<Target> target;
    std::string scenario;

    /// One for each whole run, and none if the peer is absent.
    std::vector<double> ratios() const;
    /// Their median.
    std::optional<double> ratio() const;
    /// What the target applies to, if there is a target and that was measured.
    std::optional<double> judged() const;
    /// The same for each whole run.
    std::vector<double> judged_runs() const;
    Verdict verdict() const;
    /// The work, and the peer if the target depends on one.
    std::string title() const;
};

/// One line of the table that compares kinds of collection. Rates are in M entities a second.
struct KindRow {
    std::string kind;
    Series push;
    Series read;
    double full_bytes;
    double empty_bytes;
};

/// A scenario that broke off, as on a wrong answer. It has no rows.
struct Failure {
    std::string scenario;
    std::string cause;
};

struct Report {
    /// What was run, and on what.
    std::vector<std::string> setting;
    std::vector<Row> rows;
    std::vector<KindRow> kinds;
    std::vector<std::string> notes;
    std::vector<Failure> failures;

    bool has_miss() const;
};

/// About three significant digits.
std::string rounded(double value);
/// From the least to the greatest, as in "0.85-1.02".
std::string range_of(const std::vector<double>& values);

/// Several whole runs as one report, in which each figure is the median of the runs' own.
/// Throws if they were not run in the same setting.
Report combine(const std::vector<Report>& runs);

std::string as_tables(const Report& report);
std::string as_json(const Report& report);
/// Throws unless the text is from `as_json`, and of a single run.
Report from_json(const std::string& text);
/// An SVG with a bar for each target.
std::string as_chart(const Report& report);
/// One line, with the targets that were missed.
std::string list_misses(const Report& report);

}  // namespace bench
