#include "json/documents/flexbuffer_json.hpp"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <flatbuffers/flexbuffers.h>
#include <fmt/format.h>

#include <ecsd/flat_hash_set.hpp>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "json/number_text.hpp"
#include "json/value_writer.hpp"

namespace ecsd {
namespace {

/// The most that the library's verifier takes by default.
constexpr std::size_t max_flexbuffer_depth = 64;
/// Shared offsets let a small FlexBuffer hold a great deal.
constexpr std::size_t max_flexbuffer_json_bytes = 256 * mebibyte;

Error flexbuffer_too_deep() {
    return failure(ErrorCode::limit_exceeded, "the flexbuffer nests more than {} deep",
                   max_flexbuffer_depth);
}

/// An aligned copy that has passed the verifier, and then a zero: FlatBuffers 2.0.8 does not check
/// that a key ends.
std::optional<std::vector<std::uint8_t>> verified_flexbuffer(std::span<const std::byte> bytes) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
    std::vector<std::uint8_t> copy(first, first + bytes.size());
    copy.push_back(0);
    std::vector<std::uint8_t> visited;
    if (!flexbuffers::VerifyBuffer(copy.data(), bytes.size(), &visited)) {
        return std::nullopt;
    }
    return copy;
}

std::optional<std::vector<std::byte>> listed_bytes(JsonValue json) {
    if (json.kind() != JsonKind::array) {
        return std::nullopt;
    }
    std::vector<std::byte> bytes;
    for (const auto element : json) {
        if (element.kind() != JsonKind::number ||
            !parse_whole(element.text(), reinterpret_cast<std::uint8_t&>(bytes.emplace_back()))) {
            return std::nullopt;
        }
    }
    return bytes;
}

Result<void> add_flex_number(flexbuffers::Builder& builder, JsonValue json) {
    std::int64_t whole = 0;
    std::uint64_t large = 0;
    double real = 0;
    if (parse_whole(json.text(), whole)) {
        builder.Int(whole);
    } else if (parse_whole(json.text(), large)) {
        builder.UInt(large);
    } else if (read_number(FieldType::float64, json.text(), reinterpret_cast<std::byte*>(&real)) ==
               NumberFault::none) {
        builder.Double(real);
    } else {
        return failure(ErrorCode::invalid_argument, "{} is out of range", json.summary());
    }
    return {};
}

Result<void> add_flex_value(flexbuffers::Builder& builder, JsonValue json, std::size_t depth);

/// An array or an object.
Result<void> add_flex_members(flexbuffers::Builder& builder, JsonValue json, std::size_t depth) {
    if (depth == max_flexbuffer_depth) {
        return flexbuffer_too_deep();
    }
    const bool is_map = json.kind() == JsonKind::object;
    const auto start = is_map ? builder.StartMap() : builder.StartVector();
    FlatHashSet<std::string_view> keys;
    for (const auto member : json) {
        if (is_map) {
            const auto key = member.key();
            if (keys.contains(key) || key.find('\0') != std::string_view::npos) {
                return failure(ErrorCode::invalid_argument, "the flexbuffer's key {} {}",
                               in_quotes(key),
                               keys.contains(key) ? "is given twice" : "holds a zero byte");
            }
            keys.insert(key);
            builder.Key(std::string(key));
        }
        ECSD_TRY(add_flex_value(builder, member, depth + 1));
    }
    is_map ? builder.EndMap(start) : builder.EndVector(start, false, false);
    return {};
}

Result<void> add_flex_value(flexbuffers::Builder& builder, JsonValue json, std::size_t depth) {
    if (builder.GetSize() > max_document_bytes) {
        return failure(ErrorCode::limit_exceeded, "the flexbuffer is larger than the limit of {}",
                       byte_size(max_document_bytes));
    }
    switch (json.kind()) {
        case JsonKind::null:
            builder.Null();
            return {};
        case JsonKind::boolean:
            builder.Bool(json.text() == "true");
            return {};
        case JsonKind::number:
            return add_flex_number(builder, json);
        case JsonKind::string:
            builder.String(std::string(json.text()));
            return {};
        default:
            return add_flex_members(builder, json, depth);
    }
}

Result<void> write_flex_value(std::string& out, flexbuffers::Reference value, std::size_t depth);

template <class Vector>
Result<void> write_flex_vector(std::string& out, const Vector& vector, std::size_t depth) {
    out += '[';
    for (std::size_t i = 0; i < vector.size(); ++i) {
        out += i == 0 ? "" : ",";
        ECSD_TRY(write_flex_value(out, vector[i], depth + 1));
    }
    out += ']';
    return {};
}

Result<void> write_flex_map(std::string& out, const flexbuffers::Map& map, std::size_t depth) {
    out += '{';
    for (std::size_t i = 0; i < map.size(); ++i) {
        out += i == 0 ? "" : ",";
        ECSD_TRY(write_flex_value(out, map.Keys()[i], depth + 1));
        out += ':';
        ECSD_TRY(write_flex_value(out, map.Values()[i], depth + 1));
    }
    out += '}';
    return {};
}

Result<void> write_flex_value(std::string& out, flexbuffers::Reference value, std::size_t depth) {
    if (depth > max_flexbuffer_depth) {
        return flexbuffer_too_deep();
    }
    if (out.size() > max_flexbuffer_json_bytes) {
        return failure(ErrorCode::limit_exceeded, "the flexbuffer's JSON is larger than {}",
                       byte_size(max_flexbuffer_json_bytes));
    }
    if (value.IsMap()) {
        return write_flex_map(out, value.AsMap(), depth);
    }
    if (value.IsVector()) {
        return write_flex_vector(out, value.AsVector(), depth);
    }
    if (value.IsTypedVector()) {
        return write_flex_vector(out, value.AsTypedVector(), depth);
    }
    if (value.IsFixedTypedVector()) {
        return write_flex_vector(out, value.AsFixedTypedVector(), depth);
    }
    if (value.IsFloat()) {
        const double real = value.AsDouble();
        write_bare_number(out, FieldType::float64, reinterpret_cast<const std::byte*>(&real));
    } else if (value.IsNull() || value.IsBool() || value.IsIntOrUint()) {
        out += value.ToString();
    } else if (const auto text = value.IsKey() ? value.AsKey() : value.AsString().str();
               !value.IsBlob() && is_utf8(text)) {
        write_json_string(out, text);
    } else {
        return failure(ErrorCode::invalid_argument,
                       "the flexbuffer holds raw bytes, which JSON cannot give to flatc");
    }
    return {};
}

}  // namespace

Result<std::vector<std::byte>> read_flexbuffer(JsonValue json) {
    if (auto bytes = listed_bytes(json)) {
        if (bytes->empty() || verified_flexbuffer(*bytes)) {
            return *std::move(bytes);
        }
        return failure(ErrorCode::invalid_argument,
                       "an array of numbers from 0 to 255 is taken for the flexbuffer's own bytes, "
                       "and these are not a valid FlexBuffer. To store such a list, give the bytes "
                       "that `flatc -b --flexbuffers` makes of it. To store plain bytes, take "
                       "(flexbuffer) off the field");
    }
    flexbuffers::Builder builder(kibibyte, flexbuffers::BUILDER_FLAG_SHARE_ALL);
    ECSD_TRY(add_flex_value(builder, json, 0));
    builder.Finish();
    const auto encoded = std::as_bytes(std::span(builder.GetBuffer()));
    return std::vector(encoded.begin(), encoded.end());
}

Result<void> write_flexbuffer_value(std::string& out, std::span<const std::byte> bytes) {
    const auto verified = verified_flexbuffer(bytes);
    if (!verified) {
        return failure(ErrorCode::invalid_argument, "its bytes are not a valid FlexBuffer");
    }
    return write_flex_value(out, flexbuffers::GetRoot(verified->data(), bytes.size()), 0);
}

}  // namespace ecsd
