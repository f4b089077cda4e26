#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// One peer's repeated measurements of one thing.
struct Series {
    std::string peer;
    std::vector<double> samples;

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
};

/// One line of the table: ecsd beside one other peer, or alone.
struct Row {
    std::string work;
    std::string unit;
    Series ours;
    std::optional<Series> theirs;
    std::optional<Target> target;

    double ratio() const { return ours.median() / theirs->median(); }
    bool met() const;
};

/// One line of the table that compares kinds of collection. Rates are in M entities a second.
struct KindRow {
    std::string kind;
    Series push;
    Series read;
    double full_bytes;
    double empty_bytes;
};

struct Report {
    /// What was run, and on what.
    std::vector<std::string> setting;
    std::vector<Row> rows;
    std::vector<KindRow> kinds;
    std::vector<std::string> notes;
};

void print(const Report& report);

}  // namespace bench
