#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "history/encoding/event_encoder.hpp"
#include "history/event_decoder.hpp"
#include "history/printing/printer.hpp"
#include "history/search_codec.hpp"
#include "spelling/wall_time.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "types/field.hpp"

namespace ecsd::test::events_test {

using events::Kind;

std::vector<events::Event> some_events() {
    const auto health = std::make_shared<const Component>(Component{
        .name = "Health",
        .kind = ComponentKind::value,
        .layout = make_struct("Health", {{"hp", FieldType::int16}, {"max", FieldType::int16}}),
        .revision = 1});
    const auto bag =
        std::make_shared<const Component>(Component{.name = "Bag",
                                                    .kind = ComponentKind::collection,
                                                    .element = {"items", FieldType::int16},
                                                    .revision = 1});
    const auto heading = std::make_shared<const events::Heading>(events::Heading{
        Sequence{7}, WallTime{}, events::Origin{"game", {1, 2}, "here", 3, "tick"}});
    const auto bytes = [](std::size_t count) { return std::vector(count, std::byte{1}); };
    const std::vector<Entity> two{{0, 1}, {1, 1}};
    const events::Values max{health, follow_path(*health, "max").value(), false, bytes(4)};
    const events::Values items{bag, {}, false, bytes(6), {0, 2, 6}};
    events::Command set{.entities = two, .cascade_from = two};
    set.values = {max, items};
    events::Command push{.entities = two, .components = {"Bag"}, .numbers = {3, 4}};
    push.values = {items};
    events::Change overwrite{.entity = two[0], .name = "hero", .component = "Health"};
    overwrite.before = {{health, {}, std::vector<std::byte>(4)}};
    overwrite.after = {{health, {}, bytes(4)}};
    events::Change pop{.entity = two[0], .component = "Bag"};
    pop.before = {items[1]};
    pop.after = {{bag}};
    return {{Kind::define, heading, events::Definition{*health}},
            {Kind::set, heading, set},
            {Kind::push, heading, push},
            {Kind::rename, heading, events::Command{.entities = two, .names = {"a", ""}}},
            {Kind::set, heading, overwrite},
            {Kind::pop, heading, pop, WorldPosition{9, Sequence{7}}}};
}

std::string printed(const std::vector<events::Event>& all) {
    std::string text;
    for (const auto form : {events::LineWriter::Form::text, events::LineWriter::Form::json}) {
        events::LineWriter writer(form, [&](std::string_view line) {
            text.append(line) += '\n';
            return true;
        });
        for (const auto& event : all) {
            writer.write(event);
        }
    }
    return text;
}

std::vector<Frame> encoded(const std::vector<events::Event>& all) {
    std::vector<Frame> frames;
    events::Encoder encoder([&](const Frame& frame) {
        std::ranges::copy(
            frame.bytes(),
            frames.emplace_back(frame.size(), std::pmr::new_delete_resource()).bytes().begin());
        return true;
    });
    for (const auto& event : all) {
        encoder.take(event);
    }
    encoder.finish({});
    return frames;
}

TEST_CASE("events print the same after the wire, however many frames they take") {
    std::vector<events::Event> sent;
    const auto some = some_events();
    for (int round = 0; round < 100; ++round) {
        sent.insert(sent.end(), some.begin(), some.end());
    }
    const auto frames = encoded(sent);
    CHECK(frames.size() > 1);
    events::Decoder decoder;
    std::vector<events::Event> received;
    for (const Frame& frame : frames) {
        const auto part = decoder.decode(*frame.verify().value()->body_as_Events()).value();
        received.insert(received.end(), part.begin(), part.end());
    }
    CHECK(printed(received) == printed(sent));
}

TEST_CASE("a damaged message of events is refused, or can be printed") {
    Random random(1);
    auto frames = encoded(some_events());
    Frame& frame = frames.front();
    std::size_t refused = 0;
    for (int round = 0; round < 4000; ++round) {
        std::byte& victim = frame.bytes()[random.below(frame.size())];
        const auto original = std::exchange(victim, static_cast<std::byte>(random.below(30)));
        if (const auto message = frame.verify();
            message && (*message)->body_as_Events() != nullptr) {
            if (const auto decoded = events::Decoder{}.decode(*(*message)->body_as_Events())) {
                printed(*decoded);
            } else {
                REQUIRE(decoded.error().code == ErrorCode::malformed);
                ++refused;
            }
        }
        victim = original;
    }
    CHECK(refused > 100);
}

TEST_CASE("a search keeps all its members on the wire, and takes only those of its kind") {
    const Search search{Search::Kind::find,
                        "1h",
                        "",
                        "hero",
                        "Health",
                        "game",
                        "combat",
                        {"A", "B"},
                        {"C"},
                        "A.x > $n",
                        {{"n", 5}},
                        std::chrono::seconds{1},
                        2,
                        3,
                        true,
                        WorldPosition{4, Sequence{5}}};
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(encode_search(builder, search));
    CHECK(decode_search(*flatbuffers::GetRoot<wire::Search>(builder.GetBufferPointer())) == search);
    CHECK(check_search(search).error().message == "find takes no component");
    CHECK(check_search({.kind = Search::Kind{9}}).error().code == ErrorCode::unsupported_feature);
}

}  // namespace ecsd::test::events_test
