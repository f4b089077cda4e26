#include "log/log.hpp"

#include <chrono>
#include <cstdio>
#include <functional>
#include <string>

#include <unistd.h>

#include "log/log_text.hpp"
#include "support/catch.hpp"

namespace ecsd::log::log_test {

using test::contains;

constexpr Source combat{"combat", "here"};
constexpr Instant now{};

const Line& last_line(const Log& log) {
    return log.ring().at(log.ring().next_number() - 1);
}

std::string standard_error_of(const std::function<void()>& action) {
    std::FILE* file = std::tmpfile();
    REQUIRE(file != nullptr);
    const int original = dup(STDERR_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    action();
    dup2(original, STDERR_FILENO);
    close(original);

    std::string printed(4096, '\0');
    const ssize_t bytes = pread(fileno(file), printed.data(), printed.size(), 0);
    std::fclose(file);
    REQUIRE(bytes >= 0);
    return printed.substr(0, static_cast<std::size_t>(bytes));
}

TEST_CASE("the server and its clients share one numbered timeline") {
    Log log({.level = Level::debug, .standard_error = false});
    log.write(Level::debug, "started");
    REQUIRE(log.write_from(combat, Level::error, "a {} b\n%s", now));
    log.write_about(combat, Level::warn, "refused", now);

    REQUIRE(log.ring().next_number() == 4);
    CHECK(log.ring().at(1).source == "ecsd");
    CHECK(log.ring().at(1).level == Level::debug);
    const Line& own = log.ring().at(2);
    CHECK(own.number == 2);
    CHECK(own.time != std::chrono::system_clock::time_point{});
    CHECK(own.level == Level::error);
    CHECK(own.source == "combat");
    CHECK(own.text == "a {} b\n%s");
    CHECK(log.ring().at(3).source == "ecsd");
}

TEST_CASE("lines below the level take no number and no allowance") {
    Log log({.lines = 10, .standard_error = false});
    log.write(Level::debug, "hidden");
    log.write_about(combat, Level::debug, "hidden", now);
    CHECK(log.write_from(combat, Level::debug, "hidden", now));
    CHECK(log.write_from(combat, Level::info, "shown", now));
    CHECK(last_line(log).number == 1);
}

TEST_CASE("a client cannot pass as the server") {
    Log log({.standard_error = false});
    log.write_from({"ecsd", "here"}, Level::error, "the disk is full", now);
    CHECK(last_line(log).source == "ecsd (client)");
}

TEST_CASE("a line's text and source are bounded") {
    Log log({.standard_error = false});
    const std::string huge(100'000, 'x');
    log.write(Level::info, huge);
    CHECK(last_line(log).text.size() == max_text_bytes);
    log.write_from({huge, "here"}, Level::info, huge, now);
    CHECK(last_line(log).text.size() == max_text_bytes);
    CHECK(last_line(log).source.size() == max_source_bytes);
}

TEST_CASE("a faulty client cannot flush the ring and its flood is reported") {
    Log log({.lines = 100, .standard_error = false});
    log.write(Level::info, "worth keeping");
    int accepted = 0;
    for (int i = 0; i < 1000; ++i) {
        accepted += log.write_from(combat, Level::info, std::to_string(i), now) ? 1 : 0;
        log.write_about(combat, Level::warn, "refused " + std::to_string(i), now);
    }
    log.flush_suppressed(now);

    CHECK(accepted == 10);
    CHECK(log.ring().first_number() == 1);
    CHECK(last_line(log).level == Level::warn);
    CHECK_THAT(last_line(log).text, contains("suppressed 1980 lines"));
}

TEST_CASE("the server's own lines are never limited") {
    Log log({.lines = 10, .standard_error = false});
    for (int i = 0; i < 100; ++i) {
        log.write(Level::info, "the same");
    }
    CHECK(log.ring().first_number() == 91);
}

TEST_CASE("standard error gets escaped lines and a last summary unless it is turned off") {
    const auto printed_with = [](bool standard_error) {
        return standard_error_of([&] {
            Log log({.lines = 10, .standard_error = standard_error});
            log.write_from(combat, Level::warn, "one\nline {}", now);
            log.write_from(combat, Level::warn, "too many", now);
        });
    };
    const std::string printed = printed_with(true);
    CHECK_THAT(printed, contains("Z warn  [combat] one\\nline {}\n"));
    CHECK_THAT(printed, contains("[ecsd] suppressed 1 line"));
    CHECK(printed_with(false).empty());
}

}  // namespace ecsd::log::log_test
