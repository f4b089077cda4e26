#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "server/watch/watcher.hpp"

namespace ecsd::test::slow_work_test {

using namespace std::chrono_literals;
using namespace watching;
using enum Scene::Sample;

model::Filter wordy_filter() {
    model::Filter filter{.condition = "Hp.now == 0"};
    for (int i = 1; i < 600; ++i) {
        filter.condition += " or Hp.now == " + std::to_string(i);
    }
    return filter;
}

std::string logged(const Scene& scene) {
    std::string text;
    const auto& ring = scene.log.ring();
    for (auto number = ring.first_number(); number < ring.next_number(); ++number) {
        text += ring.at(number).text + '\n';
    }
    return text;
}

TEST_CASE("a watch whose update runs out of time ends and is logged while others go on") {
    Scene scene;
    scene.spawn(10'000);
    Watcher watcher(scene);
    scene.tick = 1s;
    watcher.run({Watch{1, wordy_filter()}, Watch{2}});

    const auto updates = watcher.catch_up();
    REQUIRE(updates.size() == 2);
    CHECK(updates[0].error.value().code == ErrorCode::limit_exceeded);
    CHECK_THAT(updates[0].error.value().message, contains("--max-request-time"));
    CHECK(watcher.mirrors[2].rows.size() == 10'000);
    CHECK_THAT(logged(scene), contains("watch 1 of") && contains("has ended"));
}

TEST_CASE("a reply out of all proportion is written at once where the time limit sees it") {
    constexpr std::uint32_t wide = orders + 1;
    constexpr std::uint32_t entities = 2500;
    constexpr std::uint32_t width = 60'000;
    Scene scene;
    scene.write({model::Define{
        {model::value("Wide", {{.name = "bytes", .type = FieldType::uint8, .length = width}})}}});
    scene.spawn(entities);
    scene.writer.send(
        encode_request({model::Query{.selection = model::Selection{.optional = {wide}}}}));

    std::size_t written = 0;
    scene.writer.session().outbox().peek(entities, [&](auto bytes) { written += bytes.size(); });
    CHECK(written > std::size_t{entities} * width);
}

TEST_CASE("a migration takes as long as it needs") {
    Scene scene;
    scene.spawn(100'000, 7);
    scene.tick = 1h;
    const auto start = scene.time;
    scene.write({Migrate{{model::value("Hp", {{"now", FieldType::int64}})}}});
    CHECK(scene.time - start > 8h);
}

TEST_CASE("a slow request is logged with its client and its commands") {
    Scene scene;
    scene.spawn(10'000);
    scene.tick = 10ms;
    scene.write({model::Query{wordy_filter()}});
    CHECK_THAT(logged(scene), !contains("slow"));

    scene.tick = 100ms;
    scene.write({model::Query{wordy_filter()}, model::Query{}, model::Hash{}});
    CHECK_THAT(logged(scene),
               contains("a slow request from " + scene.writer.session().peer().label()) &&
                   contains("1 Hash, 2 Query"));
}

}  // namespace ecsd::test::slow_work_test
