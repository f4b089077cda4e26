#include "resp_script.hpp"

#include <algorithm>
#include <string_view>

namespace bench {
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

template <class Append>
RespScript script_of(Indexes indexes, std::size_t per_request, const Append& append) {
    RespScript script;
    while (!indexes.empty()) {
        const auto some = indexes.first(std::min(per_request, indexes.size()));
        append(script, some);
        script.ends.push_back({script.requests.size(), script.replies.size()});
        indexes = indexes.subspan(some.size());
    }
    return script;
}

}  // namespace

RespScript RespScript::gets(const Model& model, Indexes indexes, std::size_t per_request) {
    return script_of(indexes, per_request, [&](RespScript& script, Indexes some) {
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

RespScript RespScript::sets(const Model& model, Indexes indexes, std::size_t per_request) {
    return script_of(indexes, per_request, [&](RespScript& script, Indexes some) {
        append_header(script.requests, '*', 1 + 2 * some.size());
        append_text(script.requests, per_request == 1 ? "SET" : "MSET");
        for (const auto index : some) {
            append_bytes(script.requests, index);
            append_bytes(script.requests, model[index]);
        }
        script.replies += "+OK\r\n";
    });
}

}  // namespace bench
