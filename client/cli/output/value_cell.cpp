#include "cli/output/value_cell.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/wording.hpp"
#include "json/value_writer.hpp"

namespace ecsd::cli {
namespace {

/// The JSON string that `json` starts with.
std::string_view leading_string(std::string_view json) {
    std::size_t end = 1;
    while (json[end] != '"') {
        end += json[end] == '\\' ? 2 : 1;
    }
    return json.substr(0, end + 1);
}

/// Without `holds_text`, each string is a number, a handle or an enum's names, and needs no quotes.
std::string without_punctuation(std::string_view json, bool holds_text) {
    std::string plain;
    while (!json.empty()) {
        if (json.front() != '"') {
            plain += json.front() == ':' ? '=' : json.front() == ',' ? ' ' : json.front();
            json.remove_prefix(1);
            continue;
        }
        const auto quoted = leading_string(json);
        json.remove_prefix(quoted.size());
        if (holds_text && !json.starts_with(':')) {
            plain += quoted;
        } else {
            std::ranges::replace_copy(quoted.substr(1, quoted.size() - 2),
                                      std::back_inserter(plain), ' ', '|');
        }
    }
    return plain;
}

/// `write_json` of `what`, with a mark after each stale handle.
template <class... What>
std::string marked_json(const FlatHashSet<Entity>& stale, const What&... what) {
    std::string json;
    std::vector<std::size_t> starts;
    // The filter is asked just before each handle is written.
    write_json(json, what..., [&](Entity entity) {
        if (stale.contains(entity)) {
            starts.push_back(json.size());
        }
        return true;
    });
    std::string marked;
    std::size_t copied = 0;
    for (const auto start : starts) {
        const auto end = start + leading_string(std::string_view(json).substr(start)).size();
        marked.append(json, copied, end - copied).append("(stale)");
        copied = end;
    }
    return marked.append(json, copied);
}

std::string fields_cell(ComponentValue value, const FlatHashSet<Entity>& stale) {
    const auto json = marked_json(stale, value);
    return without_punctuation(std::string_view(json).substr(1, json.size() - 2),
                               value.component->kind == ComponentKind::document);
}

std::string text_cell(ComponentValue value, std::size_t room) {
    const auto text = as_text(value.bytes);
    const auto cell = json_string(start_of(text, room));
    return text.size() <= room ? cell : fmt::format("{}... ({})", cell, byte_size(text.size()));
}

std::string document_cell(ComponentValue value, std::size_t room,
                          const FlatHashSet<Entity>& stale) {
    const auto cell = fields_cell(value, stale);
    if (cell.size() > room) {
        return fmt::format("{}... ({})", start_of(cell, room), byte_size(value.bytes.size()));
    }
    return cell.empty() ? "{}" : cell;
}

std::string collection_cell(ComponentValue value, std::size_t room,
                            const FlatHashSet<Entity>& stale) {
    const Field& element = value.component->element;
    const std::size_t count = value.bytes.size() / element.size();
    std::string cell = "[";
    std::size_t shown = 0;
    for (; shown < count; ++shown) {
        const auto next = element_cell(element, &value.bytes[shown * element.size()], stale);
        if (cell.size() + next.size() > room) {
            break;
        }
        cell += shown == 0 ? "" : " ";
        cell += next;
    }
    cell += shown == count
                ? "]"
                : fmt::format("{}...] ({} in all)", shown == 0 ? "" : " ", with_commas(count));
    return value.capacity == 0 ? cell : fmt::format("{} capacity={}", cell, value.capacity);
}

}  // namespace

std::string value_cell(ComponentValue value, std::size_t room, const FlatHashSet<Entity>& stale) {
    switch (value.component->kind) {
        case ComponentKind::text:
            return text_cell(value, room);
        case ComponentKind::collection:
            return collection_cell(value, room, stale);
        case ComponentKind::document:
            return document_cell(value, room, stale);
        default:
            return fields_cell(value, stale);
    }
}

std::string element_cell(const Field& element, const std::byte* bytes,
                         const FlatHashSet<Entity>& stale) {
    return without_punctuation(marked_json(stale, element, bytes), false);
}

}  // namespace ecsd::cli
