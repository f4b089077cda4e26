#include "bench/peers/resp_script.hpp"

#include <string>
#include <string_view>

namespace bench::resp {
namespace {

void append_header(std::string& out, char type, std::size_t count) {
    out.append(1, type).append(std::to_string(count)).append("\r\n");
}

void append_text(std::string& out, std::string_view text) {
    append_header(out, '$', text.size());
    out.append(text).append("\r\n");
}

template <class T>
void append_bytes(std::string& out, const T& value) {
    append_text(out, {reinterpret_cast<const char*>(&value), sizeof value});
}

/// Starts a command on one key, which `arguments` more will follow.
void append_command(std::string& out, std::string_view name, std::uint32_t key,
                    std::size_t arguments) {
    append_header(out, '*', 2 + arguments);
    append_text(out, name);
    append_bytes(out, key);
}

template <class Append>
Script script_for_each(std::size_t entities, std::size_t per_request, const Append& append) {
    return Script::of(consecutive(0, entities), per_request, [&](Script& script, Indexes some) {
        for (const auto index : some) {
            append(script, index);
        }
    });
}

}  // namespace

Script gets(const Model& model, Indexes indexes, std::size_t per_request) {
    return Script::of(indexes, per_request, [&](Script& script, Indexes some) {
        append_header(script.requests, '*', 1 + some.size());
        append_text(script.requests, per_request == 1 ? "GET" : "MGET");
        if (per_request != 1) {
            append_header(script.replies, '*', some.size());
        }
        for (const auto index : some) {
            append_bytes(script.requests, index);
            append_bytes(script.replies, model[index]);
        }
    });
}

Script sets(const Model& model, Indexes indexes, std::size_t per_request) {
    return Script::of(indexes, per_request, [&](Script& script, Indexes some) {
        append_header(script.requests, '*', 1 + 2 * some.size());
        append_text(script.requests, per_request == 1 ? "SET" : "MSET");
        for (const auto index : some) {
            append_bytes(script.requests, index);
            append_bytes(script.requests, model[index]);
        }
        script.replies += "+OK\r\n";
    });
}

Script pushes(TrailModel& model, std::size_t per_request) {
    const auto reply = ":" + std::to_string(model.points_each() + 1) + "\r\n+OK\r\n";
    const auto oldest_kept = "-" + std::to_string(TrailModel::length);
    const auto points = model.push();
    return script_for_each(model.size(), per_request, [&](Script& script, std::uint32_t index) {
        append_command(script.requests, "RPUSH", index, 1);
        append_bytes(script.requests, points[index]);
        append_command(script.requests, "LTRIM", index, 2);
        append_text(script.requests, oldest_kept);
        append_text(script.requests, "-1");
        script.replies += reply;
    });
}

Script ranges(const TrailModel& model, std::size_t per_request) {
    return script_for_each(model.size(), per_request, [&](Script& script, std::uint32_t index) {
        append_command(script.requests, "LRANGE", index, 2);
        append_text(script.requests, "0");
        append_text(script.requests, "-1");
        append_header(script.replies, '*', model.points_each());
        for (const auto& point : model[index]) {
            append_bytes(script.replies, point);
        }
    });
}

}  // namespace bench::resp
