#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include <ecsd/client.hpp>

// The suite's values, between JSON and the client's types.
namespace driver {

using Json = nlohmann::json;

/// What a call's arguments become. It owns all that they view.
class Arguments {
public:
    /// `pending` has a handle for each earlier call of the batch.
    Arguments(const Json& call, const std::vector<ecsd::Entity>& pending)
        : call_(call), pending_(pending) {}

    template <class T>
    T get(const char* key, const T& otherwise = {}) const {
        return call_.value(key, otherwise);
    }
    std::string text(const char* key) const { return get<std::string>(key); }
    std::optional<std::uint64_t> bound(const char* key) const;
    ecsd::IfUnable if_unable() const;
    ecsd::Parameters params() const;
    ecsd::Filter filter() const;
    ecsd::Selection selection() const;
    std::vector<ecsd::ComponentKey> components(const char* key) const;

    ecsd::Target target();
    /// One value for all, from `values`, and one for each, from `columns`.
    ecsd::Columns columns();
    /// For an edit of a collection.
    ecsd::Column elements();

private:
    ecsd::Entity entity(const Json& handle) const;
    std::string encode(const std::string& component, const Json& value) const;

    const Json& call_;
    const std::vector<ecsd::Entity>& pending_;
    std::vector<ecsd::Entity> handles_;
    std::vector<std::string> names_;
    std::deque<std::string> bytes_;
    std::deque<std::vector<std::uint32_t>> offsets_;
};

using ShortNames = std::map<ecsd::ComponentId, std::string>;

struct RowForm {
    bool with_name = false;
    /// A component that is absent stands as null.
    bool with_nulls = false;
};

Json decode(const std::string& component, std::span<const std::byte> value);
void add_rows(Json& rows, const ecsd::Chunk& chunk, const ShortNames& names, RowForm form = {});
Json json_of(const std::vector<ecsd::Skipped>& skipped);
Json json_of(const ecsd::Groups& groups);
Json json_of(std::span<const ecsd::Entity> entities);

/// As the C++ user declares them.
struct Position {
    float x, y;
};
struct Velocity {
    float x, y;
};

}  // namespace driver

template <>
inline constexpr std::string_view ecsd::component_name<driver::Position> = "suite.Position";
template <>
inline constexpr std::string_view ecsd::component_name<driver::Velocity> = "suite.Velocity";
