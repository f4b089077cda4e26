#include <string>
#include <vector>

#include "bench/report/report.hpp"
#include "support/catch.hpp"

namespace bench::combine_test {

using ecsd::test::contains;

Report run_with(double ours, double theirs) {
    const Report report{
        .setting = {"1000 entities"},
        .rows = {{"Get", "M/s", {"ecsd", {0, ours, 99}}, Series{"wire", {theirs}}, times(1), "get"},
                 {"Get", "M/s", {"ecsd", {ours}}, Series{"Valkey"}, times(5), "get"},
                 {"Size", "B", {"ecsd", {ours}}, {}, Target{Target::Kind::at_most, 7}, "size"}}};
    return from_json(as_json(report));
}

TEST_CASE("a combined ratio is the median of the runs' own ratios") {
    const auto all = combine({run_with(2, 1), run_with(6, 8), run_with(9, 6)});

    REQUIRE(all.rows.size() == 3);
    CHECK(all.rows[0].ratio() == 1.5);
    CHECK(all.rows[0].verdict() == Verdict::met);
    CHECK(all.rows[1].verdict() == Verdict::not_measured);
    CHECK(all.rows[2].judged() == 6);
    CHECK(all.rows[2].verdict() == Verdict::met);
    CHECK_THAT(as_tables(all), contains("6.00 (2.00-9.00)") && contains("1.50x (0.750-2.00)"));
    CHECK_THAT(as_chart(all), contains("1.50x (0.750-2.00), meets"));
}

TEST_CASE("a row that some runs lack says so") {
    auto broken = run_with(1, 1);
    broken.rows.erase(broken.rows.begin());
    broken.failures.push_back({"get", "a wrong answer"});
    const auto all = combine({broken, run_with(6, 2)});

    REQUIRE(all.rows.size() == 3);
    CHECK(all.rows[0].ratios() == std::vector{3.0});
    CHECK(all.failures.size() == 1);
    CHECK_THAT(as_tables(all), contains("Get (wire): only 1 of the runs"));
}

TEST_CASE("only single runs in one setting are combined") {
    auto other = run_with(1, 1);
    other.setting = {"5 entities"};

    CHECK_THROWS_WITH(combine({run_with(1, 1), other}), contains("run 2 has \"5 entities\""));
    CHECK_THROWS_WITH(from_json(as_json(combine({other}))), contains("combined already"));
}

}  // namespace bench::combine_test
