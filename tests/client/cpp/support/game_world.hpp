#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/client.hpp>

#include "support/catch.hpp"
#include "support/daemon/daemon.hpp"

namespace ecsd::test {

Component value_component(const std::string& name, std::vector<Field> fields,
                          std::uint32_t alignment = 1);

/// The components of samples/game.fbs.
std::vector<Component> game_components();

/// Those of a schema file, by its path in the project.
std::vector<Component> schema_components(const std::string& path);

inline std::vector<Component> trails_components() {
    return schema_components("samples/trails.fbs");
}

/// A daemon of its own, and a client of it.
struct TestWorld {
    explicit TestWorld(const std::vector<Component>& components = game_components(),
                       const std::vector<std::string>& flags = {});

    Client connect(Options options = {}) const;

    Daemon daemon;
    Client client;
};

/// The error of a result that must have one.
template <class T>
Error error_of(const Result<T>& result) {
    REQUIRE_FALSE(result.has_value());
    return result.error();
}

}  // namespace ecsd::test

template <>
struct Catch::StringMaker<ecsd::ErrorCode> {
    static std::string convert(ecsd::ErrorCode code) { return std::string(to_string(code)); }
};
