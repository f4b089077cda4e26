#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/client.hpp>

#include "conformance/drivers/cpp/values.hpp"

// The calls that a client and a batch share.
namespace driver {

/// A command's answer. In a batch it needs the reply.
using Answer = std::function<Json(const ecsd::Reply*)>;

template <class T, class Show>
Answer answer(const ecsd::Result<T>& result, const Show& show) {
    if constexpr (std::is_void_v<T>) {
        result.value();
        return [](const ecsd::Reply* /*reply*/) { return Json::object(); };
    } else {
        return [shown = show(result.value())](const ecsd::Reply* /*reply*/) { return shown; };
    }
}

template <class T, class Show>
Answer answer(const ecsd::Promised<T>& promised, const Show& show) {
    return [=](const ecsd::Reply* reply) -> Json {
        if constexpr (std::is_void_v<T>) {
            return Json::object();
        } else {
            return reply->has(promised) ? show((*reply)[promised]) : Json{{"lost", true}};
        }
    };
}

inline Json show_applied(const ecsd::Applied& applied) {
    return {{"count", applied.count}, {"skipped", json_of(applied.skipped)}};
}

/// Gives nothing for a call that is not a command.
template <class To>
Answer start(To& to, const Json& call, const ShortNames& names,
             std::vector<ecsd::Entity>& pending) {
    Arguments given(call, pending);
    const std::string name = given.text("call");
    const std::string component = given.text("component");
    const auto index = given.get<std::int64_t>("index");
    const auto applied = [](const auto& out) { return answer(out, show_applied); };
    const auto rows = [&names, form = RowForm{given.get<bool>("with_names")}](
                          const ecsd::RawRows& found) -> Json {
        Json list = Json::array();
        for (const ecsd::Chunk& chunk : found.chunks) {
            add_rows(list, chunk, names, form);
        }
        return {{"rows", list}, {"skipped", json_of(found.skipped)}};
    };
    pending.emplace_back();

    if (name == "spawn") {
        const auto ttl = call.contains("ttl")
                             ? ecsd::Ttls(std::chrono::seconds(given.get<std::int64_t>("ttl")))
                             : ecsd::Ttls();
        auto out =
            call.contains("template")
                ? to.spawn_from(given.text("template"), given.columns(), given.text("name"), ttl)
                : to.spawn(given.columns(), given.text("name"), ttl);
        if constexpr (std::is_same_v<To, ecsd::Batch>) {
            pending.back() = out.pending();
        }
        return answer(out, [](ecsd::Entity entity) { return Json{{"entity", to_string(entity)}}; });
    }
    if (name == "spawn_many") {
        return answer(to.spawn(given.get<std::uint32_t>("count"), given.columns()),
                      [](const auto& entities) { return Json{{"entities", json_of(entities)}}; });
    }
    if (name == "set" || name == "set_each") {
        return applied(to.set(given.target(), given.columns(), given.if_unable()));
    }
    if (name == "set_hp") {
        const auto hp = ecsd::Column::field("Health", "hp", given.get<std::int32_t>("hp"));
        return applied(to.set(given.target(), hp));
    }
    if (name == "remove") {
        return applied(to.remove_raw(given.target(), given.components("components")));
    }
    if (name == "rename") {
        return applied(to.rename(given.target(), given.text("name")));
    }
    if (name == "despawn") {
        return applied(to.despawn(given.target(), given.if_unable()));
    }
    if (name == "update") {
        return applied(to.update(given.target(), given.text("assignments"), given.params()));
    }
    if (name == "get") {
        return answer(to.get_raw(given.target(), given.selection(), given.if_unable()), rows);
    }
    if (name == "query") {
        const ecsd::QueryOptions options{given.get<std::uint64_t>("offset"), given.bound("limit"),
                                         given.text("order_by")};
        return answer(to.query_raw(given.filter(), given.selection(), options), rows);
    }
    if (name == "count") {
        return answer(to.count(given.filter()),
                      [](std::uint64_t count) { return Json{{"count", count}}; });
    }
    if (name == "aggregate") {
        using Texts = std::vector<std::string>;
        return answer(
            to.aggregate(given.filter(), given.get<Texts>("aggregates"), given.get<Texts>("by")),
            [](const ecsd::Groups& groups) { return Json{{"groups", json_of(groups)}}; });
    }
    if (name == "push") {
        return applied(to.push_raw(given.target(), given.elements(), {given.bound("keep")}));
    }
    if (name == "pop") {
        const ecsd::PopOptions options{given.get<std::uint32_t>("count"),
                                       given.get<bool>("newest")};
        return answer(to.pop_raw(given.target(), component, options), [=](const auto& popped) {
            return Json{{"elements", decode(component, popped.chunks.at(0).columns.at(0)[0])}};
        });
    }
    if (name == "trim") {
        return applied(to.trim(given.target(), component, given.get<std::int64_t>("length")));
    }
    if (name == "insert") {
        return applied(to.insert_raw(given.target(), index, given.elements()));
    }
    if (name == "set_at") {
        return applied(to.set_at_raw(given.target(), index, given.elements()));
    }
    if (name == "erase_at") {
        return applied(to.erase_at(given.target(), component, index));
    }
    if (name == "erase_value") {
        return applied(to.erase_value_raw(given.target(), given.elements()));
    }
    if (name == "expect") {
        const ecsd::Filter test{.where = given.text("where"), .params = given.params()};
        return answer(to.expect(given.target(), test), nullptr);
    }
    if (name == "expect_values") {
        return answer(to.expect_values(given.target(), given.columns()), nullptr);
    }
    if (name == "expect_count") {
        const ecsd::CountRange range{given.get<std::uint64_t>("at_least"), given.bound("at_most")};
        return answer(to.expect_count(given.filter(), range), nullptr);
    }
    return {};
}

}  // namespace driver
