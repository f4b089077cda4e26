#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "inspector/entity_search.hpp"
#include "inspector/handlers.hpp"
#include "inspector/messages.hpp"
#include "inspector/plot/plot_axis.hpp"
#include "inspector/plot/plot_scene.hpp"
#include "json/json_object.hpp"
#include "json/number_text.hpp"

namespace ecsd::inspector {
namespace {

constexpr std::uint64_t max_dots = 50'000;
constexpr std::uint64_t max_trails = 2'000;
/// Shared among the trails, each of which sends its newest.
constexpr std::uint64_t max_trail_points = 100'000;
constexpr std::size_t max_trail_kinds = 8;
/// A sample is this many runs of rows, evenly spaced. Each costs the server a pass over a `where`.
constexpr std::uint64_t sample_runs = 16;

/// The collections that hold points of the plane.
std::vector<Plane> trail_planes(const Catalog& catalog, const Plane& plane) {
    std::vector<Plane> found;
    if (plane.x.component != plane.y.component || plane.x.holder != plane.y.holder) {
        return found;
    }
    for (const Component* component : catalog.all()) {
        const auto x = plane.x.along(*component);
        const auto y = plane.y.along(*component);
        if (x && y && found.size() < max_trail_kinds) {
            const auto& element = x->holder->name;
            found.push_back(
                {*x, *y, element == plane.x.holder->name ? nullptr : catalog.try_find(element)});
        }
    }
    return found;
}

/// `box` is the least and most of x, then of y.
Result<Filter> narrowed(Filter filter, const Plane& plane, std::string_view box) {
    const auto parts = split(box, ",");
    std::array<double, 4> ends{};
    for (std::size_t i = 0; i < ends.size(); ++i) {
        auto* bytes = reinterpret_cast<std::byte*>(&ends[i]);
        if (parts.size() != ends.size() ||
            read_number(FieldType::float64, parts[i], bytes) != NumberFault::none ||
            !std::isfinite(ends[i])) {
            return failure(ErrorCode::invalid_argument, "a box is four numbers");
        }
    }
    return also(std::move(filter), fmt::format("{} and {}", plane.x.between(ends[0], ends[1]),
                                               plane.y.between(ends[2], ends[3])));
}

Filter drawn_in(Filter filter, const Plane& plane) {
    filter.with.emplace_back(*plane.x.component);
    if (plane.y.component != plane.x.component) {
        filter.with.emplace_back(*plane.y.component);
    }
    return plane.rival == nullptr ? filter : also(filter, "not " + plane.rival->name);
}

/// How many entities match, and how many of those have each kind of trail.
struct Census {
    std::uint64_t dots = 0;
    std::vector<std::uint64_t> trails{};
    std::uint64_t all_trails = 0;

    bool fits() const { return dots <= max_dots && all_trails <= max_trails; }
};

Result<Census> take_census(Client& client, const Filter& filter, std::span<const Plane> trails) {
    auto batch = client.batch();
    const auto dots = batch.count(filter);
    std::vector<Promised<std::uint64_t>> counts;
    counts.reserve(trails.size());
    for (const Plane& trail : trails) {
        counts.push_back(batch.count(drawn_in(filter, trail)));
    }
    const auto reply = batch.execute();
    ECSD_TRY(reply);
    Census census{(*reply)[dots]};
    for (const auto& count : counts) {
        census.all_trails += census.trails.emplace_back((*reply)[count]);
    }
    return census;
}

using Sample = std::vector<Promised<RawRows>>;

Sample add_sample(Batch& batch, const Selection& selection, const Filter& filter,
                  std::uint64_t matches, std::uint64_t wanted) {
    if (matches <= wanted) {
        return {batch.query_raw(filter, selection, {.limit = wanted})};
    }
    Sample runs;
    const auto count = std::min(sample_runs, wanted);
    for (std::uint64_t run = 0; run < count; ++run) {
        runs.push_back(batch.query_raw(filter, selection, {run * matches / count, wanted / count}));
    }
    return runs;
}

/// An axis in a collection takes the newest element. Trails only say which series a dot is in.
Selection dot_selection(const Plane& plane, std::span<const Plane> trails) {
    Selection selection{.components = {*plane.x.component, *plane.y.component}};
    std::vector<const Component*> ranged;
    const auto cut = [&](const Component* component, std::uint64_t count) {
        if (component->kind == ComponentKind::collection &&
            std::ranges::find(ranged, component) == ranged.end()) {
            ranged.push_back(component);
            selection.ranges.push_back({*component, -1, count});
        }
    };
    cut(plane.x.component, 1);
    cut(plane.y.component, 1);
    for (const Plane& trail : trails) {
        selection.optional.emplace_back(*trail.x.component);
        cut(trail.x.component, 0);
    }
    return selection;
}

Result<std::optional<Entity>> living_centre(Client& client, std::string_view text) {
    if (text.empty()) {
        return std::optional<Entity>{};
    }
    const auto entity = entity_of(client, text);
    ECSD_TRY(entity);
    const auto lives = is_alive(client, *entity);
    ECSD_TRY(lives);
    return *lives ? std::optional{*entity} : std::nullopt;
}

Result<std::string> read_scene(Client& client, const Filter& filter, const Plane& plane,
                               std::span<const Plane> trails, const Census& census,
                               std::optional<Entity> centre, JsonObject header) {
    auto batch = client.batch();
    Sample middle;
    if (centre) {
        middle.push_back(batch.get_raw(*centre, dot_selection(plane, {}), IfUnable::skip));
    }
    const auto dots =
        add_sample(batch, dot_selection(plane, trails), filter, census.dots, max_dots);
    const auto newest =
        max_trail_points / std::clamp<std::uint64_t>(census.all_trails, 1, max_trails);
    std::vector<Sample> samples;
    std::vector<std::string> series;
    for (std::size_t i = 0; i < trails.size(); ++i) {
        const Component& trail = *trails[i].x.component;
        const Selection selection{.components = {trail},
                                  .ranges = {{trail, -static_cast<std::int64_t>(newest)}}};
        const auto share = census.trails[i] * max_trails / std::max(census.all_trails, max_trails);
        samples.push_back(add_sample(batch, selection, drawn_in(filter, trails[i]),
                                     census.trails[i], std::max<std::uint64_t>(share, 1)));
        series.push_back(
            JsonObject{}.text("name", trail.name).number("count", census.trails[i]).finish());
    }
    const auto reply = batch.execute();
    ECSD_TRY(reply);

    Scene scene;
    const auto each_chunk = [&](const Sample& sample, const auto& visit) {
        for (const auto& run : sample) {
            std::ranges::for_each((*reply)[run].chunks, visit);
        }
    };
    each_chunk(dots, [&](const Chunk& chunk) { scene.add_dots(chunk, plane); });
    each_chunk(middle, [&](const Chunk& chunk) { scene.add_centre(chunk, plane); });
    for (std::uint32_t i = 0; i < samples.size(); ++i) {
        each_chunk(samples[i], [&](const Chunk& chunk) { scene.add_trails(chunk, trails[i], i); });
    }
    return scene.encode(header.number("sequence", number(reply->sequence()))
                            .number("in_view", census.dots)
                            .boolean("sampled", !census.fits())
                            .number("newest", newest)
                            .array("series", series, std::identity{}));
}

}  // namespace

Result<http::Response> read_plot(World world, const http::Request& request) {
    const auto x = Axis::find(world.catalog, request["x"]);
    ECSD_TRY(x);
    const auto y = Axis::find(world.catalog, request["y"]);
    ECSD_TRY(y);
    const Plane plane{*x, *y};
    const auto trails =
        request["trails"] == "off" ? std::vector<Plane>{} : trail_planes(world.catalog, plane);

    const auto query = filter_of(world, request);
    ECSD_TRY(query);
    Result<Filter> filter = drawn_in(*query, plane);
    auto census = take_census(world.client, *filter, trails);
    ECSD_TRY(census);
    JsonObject header;
    header.number("matches", census->dots).boolean("crowded", !census->fits());
    if (!census->fits() && !request["box"].empty() && x->component->layout &&
        y->component->layout) {
        filter = narrowed(*filter, plane, request["box"]);
        ECSD_TRY(filter);
        census = take_census(world.client, *filter, trails);
        ECSD_TRY(census);
    }
    const auto centre = living_centre(world.client, request["centre"]);
    ECSD_TRY(centre);
    header.boolean("has_centre", centre->has_value());
    auto scene = read_scene(world.client, *filter, plane, trails, *census, *centre, header);
    ECSD_TRY(scene);
    return http::Response{"application/octet-stream", *std::move(scene)};
}

}  // namespace ecsd::inspector
