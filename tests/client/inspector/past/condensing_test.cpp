#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/event.hpp>

#include "inspector/past/history_page.hpp"
#include "inspector/past/series.hpp"
#include "json/json_parser.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::condensing_test {

using std::chrono::milliseconds;

events::Event change_to(std::int32_t value, events::Kind kind, std::uint64_t sequence,
                        milliseconds time = {}) {
    static const auto health = std::make_shared<const Component>(Component{.name = "Health"});
    const auto bytes = std::as_bytes(std::span{&value, 1});
    const events::Value hp{
        health, Field{.name = "hp", .type = FieldType::int32}, {bytes.begin(), bytes.end()}};
    return {kind,
            std::make_shared<events::Heading>(events::Heading{Sequence{sequence}, WallTime{time}}),
            events::Change{.entity = {0, 1}, .component = "Health", .before = {hp}, .after = {hp}}};
}

JsonValue member(JsonValue object, std::string_view key) {
    for (const JsonValue value : object) {
        if (value.key() == key) {
            return value;
        }
    }
    FAIL("there is no member " << key);
    return object;
}

std::uint64_t whole(JsonValue value) {
    return std::stoull(std::string(value.text()));
}

TEST_CASE("a chart of many changes is small, and keeps a dip, a peak and both ends") {
    const auto seed = GENERATE(range<std::uint64_t>(0, 6));
    CAPTURE(seed);
    Random random(seed);
    const auto count = 3'000 + random.below(5'000U);
    const auto dip = 1 + random.below(count / 2);
    const auto peak = dip + 1 + random.below(count / 2);
    inspector::Series series;
    milliseconds time{1'000'000};
    for (std::uint64_t sequence = 1; sequence <= count; ++sequence) {
        // In some runs the clock stands still, and in the others it is sometimes set back.
        time += milliseconds{seed % 3 == 0 ? 0 : random.below(100) - 5};
        const auto value = sequence == dip ? 0 : sequence == peak ? 999 : 100 + random.below(50);
        series.add(change_to(value, events::Kind::set, sequence, time));
    }

    JsonObject json;
    const auto text = series.add_to(json).finish();
    const auto tape = parse_json(text).value();
    std::vector<std::uint64_t> times;
    std::vector<std::uint64_t> sequences;
    for (const JsonValue point : member(tape.root(), "points")) {
        auto part = point.begin();
        times.push_back(whole(*part));
        ++part;
        ++part;
        sequences.push_back(whole(*part));
    }
    CHECK(sequences.size() <= 2'000);
    CHECK(std::ranges::is_sorted(times));
    for (const std::uint64_t wanted : {1U, dip, peak, count}) {
        CHECK(std::ranges::binary_search(sequences, wanted));
    }
}

TEST_CASE("pages of history, read back from the newest, have each request and sample once") {
    const auto seed = GENERATE(range<std::uint64_t>(0, 20));
    CAPTURE(seed);
    Random random(seed);
    constexpr std::uint64_t newest = 300;
    std::vector<events::Event> all;
    std::vector<std::uint64_t> requests;
    for (std::uint64_t sequence = 1; sequence <= newest; ++sequence) {
        const bool has_request = random.one_in(1 + seed % 4);
        if (has_request) {
            all.push_back(change_to(0, events::Kind::set, sequence));
            requests.insert(requests.begin(), sequence);
        }
        if (!has_request || random.one_in(2)) {
            all.push_back(change_to(0, events::Kind::sample, sequence));
        }
    }

    std::vector<std::uint64_t> seen_requests;
    std::uint64_t seen_samples = 0;
    std::uint64_t until = newest;
    for (bool has_older = true; has_older;) {
        const std::uint64_t tail = 1 + random.below(200U);
        inspector::HistoryPage page(tail, seed % 5 != 0);
        for (const auto& event : all) {
            if (const auto at = number(event.heading->sequence); at <= until && at + tail > until) {
                page.add(event);
            }
        }
        JsonObject json;
        const auto text = page.add_to(json).finish();
        const auto tape = parse_json(text).value();
        std::size_t lines = 0;
        for (const JsonValue line : member(tape.root(), "lines")) {
            ++lines;
            until = whole(member(line, "first_sequence")) - 1;
            seen_samples += whole(member(line, "samples"));
            if (whole(member(line, "samples")) == 0) {
                seen_requests.push_back(until + 1);
            }
        }
        CHECK(lines <= 50);
        has_older = member(tape.root(), "has_older").text() == "true";
    }
    CHECK(seen_requests == requests);
    CHECK(seen_samples == all.size() - requests.size());
}

}  // namespace ecsd::test::condensing_test
