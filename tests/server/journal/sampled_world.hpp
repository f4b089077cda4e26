#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "base/raw_bytes.hpp"
#include "server/journal/test_server.hpp"
#include "support/model/model_components.hpp"

namespace ecsd::test {

/// A server whose entities have `Place { x: int; y: int; }`, which is sampled once a second, and
/// `Health { hp: int; }`.
class SampledWorld : public TestServer {
public:
    static constexpr std::uint32_t place = 0;
    static constexpr std::uint32_t health = 1;

    using TestServer::TestServer;

    static Component place_component(bool is_sampled) {
        auto component = model::value("Place", {{"x", FieldType::int32}, {"y", FieldType::int32}});
        component.known_attributes = {"ecsd_sampled"};
        if (is_sampled) {
            component.attributes["ecsd_sampled"] = "1s";
        }
        return component;
    }

    void populate(std::uint32_t count, bool is_sampled = true) {
        send({model::Define{{place_component(is_sampled),
                             model::value("Health", {{"hp", FieldType::int32}})}},
              model::Spawn{count,
                           {model::uniform(place, model::bytes_of(0, 0)),
                            model::uniform(health, model::bytes_of(0))}}});
    }

    /// Runs a request that must succeed, and leaves it to `settle`.
    void start(const model::Request& request, bool journals_all = false) {
        const auto reply =
            model::decode(execute(model::encode(request, ++sent_, SIZE_MAX, false, !journals_all)));
        if (reply.error) {
            FAIL(reply.error->message);
        }
    }
    void send(const model::Request& request, bool journals_all = false) {
        start(request, journals_all);
        settle();
    }
    static model::Request update_all(const std::string& assignments) {
        return {model::Update{model::Filter{}, assignments}};
    }

    /// Moves every entity one step, and lets the sample be taken.
    void move_and_sample() {
        send(update_all("Place.x += 1"));
        clock.advance(std::chrono::seconds{1});
        settle();
    }

private:
    std::uint64_t sent_ = 0;
};

/// The first number of a component of the entity in a slot.
inline std::int32_t number_of(const commands::Store& store, std::uint32_t component,
                              std::uint32_t slot = 0) {
    return load<std::int32_t>(store.world().cell(slot, ComponentId{component}));
}

}  // namespace ecsd::test
