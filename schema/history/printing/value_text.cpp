#include "history/printing/value_text.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "json/json_parser.hpp"
#include "json/value_writer.hpp"
#include "values/component_value.hpp"

namespace ecsd::events {
namespace {

/// Of one value; the rest are counted.
constexpr std::size_t most_differences = 16;
/// What is kept of the start that two long strings share.
constexpr std::size_t context_bytes = 20;

using Texts = std::span<const std::string>;

std::string cut_with_count(std::string json, std::size_t elements) {
    return json.size() <= most_value_bytes
               ? json
               : fmt::format("{} ({} elements)", cut(std::move(json)), elements);
}

std::string spelled(JsonValue value) {
    if (value.kind() == JsonKind::string) {
        return json_string(value.text());
    }
    const bool is_object = value.kind() == JsonKind::object;
    if (!is_object && value.kind() != JsonKind::array) {
        return std::string{value.text()};
    }
    std::string text = is_object ? "{" : "[";
    for (const JsonValue inner : value) {
        text += text.size() > 1 ? "," : "";
        text += is_object ? json_string(inner.key()) + ':' : "";
        text += spelled(inner);
    }
    return text + (is_object ? '}' : ']');
}

std::vector<std::string> spelled_elements(JsonValue array) {
    std::vector<std::string> elements;
    for (const JsonValue element : array) {
        elements.push_back(spelled(element));
    }
    return elements;
}

/// The length of the longest end of `before` that `after` starts with, in linear time.
std::size_t overlap(Texts before, Texts after) {
    std::vector<std::size_t> borders(after.size() + 1);
    const auto extend = [&](std::size_t length, const std::string& next) {
        while (length > 0 && (length == after.size() || after[length] != next)) {
            length = borders[length];
        }
        return length < after.size() && after[length] == next ? length + 1 : 0;
    };
    for (std::size_t i = 1; i < after.size(); ++i) {
        borders[i + 1] = extend(borders[i], after[i]);
    }
    std::size_t length = 0;
    for (const auto& element : before) {
        length = extend(length, element);
    }
    return length;
}

/// Collects the differences between two JSON values, by path.
class Differences {
public:
    void compare(const std::string& path, JsonValue before, JsonValue after) {
        if (before.kind() == JsonKind::object && after.kind() == JsonKind::object) {
            compare_objects(path, before, after);
        } else if (before.kind() == JsonKind::array && after.kind() == JsonKind::array) {
            compare_arrays(path, before, after);
        } else {
            compare_texts(path, spelled(before), spelled(after));
        }
    }

    void compare_texts(const std::string& path, std::string before, std::string after) {
        if (before == after) {
            return;
        }
        const auto shared =
            static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
        if (std::max(before.size(), after.size()) > most_value_bytes && shared > context_bytes) {
            const auto skipped = start_of(before, shared - context_bytes).size();
            before.replace(0, skipped, "...");
            after.replace(0, skipped, "...");
        }
        add(path, cut(std::move(before)) + " -> " + cut(std::move(after)));
    }

    std::string finish() const {
        return count_ <= most_differences
                   ? text_
                   : fmt::format("{}, and {} more", text_, count_ - most_differences);
    }

private:
    void add(const std::string& path, const std::string& how) {
        if (++count_ <= most_differences) {
            text_ += fmt::format("{}{}{}{}", text_.empty() ? "" : ", ", path,
                                 path.empty() ? "" : ": ", how);
        }
    }

    void compare_objects(const std::string& path, JsonValue before, JsonValue after) {
        const auto path_to = [&](JsonValue member) {
            return fmt::format("{}{}{}", path, path.empty() ? "" : ".", member.key());
        };
        std::map<std::string_view, JsonValue> unmatched;
        for (const JsonValue member : after) {
            unmatched.emplace(member.key(), member);
        }
        for (const JsonValue member : before) {
            if (const auto partner = unmatched.extract(member.key())) {
                compare(path_to(member), member, partner.mapped());
            } else {
                add(path_to(member), cut(spelled(member)) + " -> absent");
            }
        }
        for (const JsonValue member : after) {
            if (unmatched.contains(member.key())) {
                add(path_to(member), "absent -> " + cut(spelled(member)));
            }
        }
    }

    // Three accounts are tried, and the one that names the fewest elements is given: elements that
    // changed in place, one stretch that was replaced, and a queue that has moved on.
    void compare_arrays(const std::string& path, JsonValue before, JsonValue after) {
        const auto was = spelled_elements(before);
        const auto is = spelled_elements(after);
        const auto shorter = std::min(was.size(), is.size());
        std::size_t head = 0;
        std::size_t tail = 0;
        std::size_t in_place = 0;
        for (std::size_t i = 0; i < shorter; ++i) {
            in_place += was[i] == is[i] ? 1U : 0U;
            head += in_place == i + 1 ? 1U : 0U;
        }
        while (head + tail < shorter && was[was.size() - 1 - tail] == is[is.size() - 1 - tail]) {
            ++tail;
        }
        const auto moved = overlap(was, is);
        if (was.size() == is.size() && in_place >= moved) {
            std::size_t i = 0;
            for (auto left = before.begin(), right = after.begin(); i < shorter; ++left, ++right) {
                if (was[i] != is[i]) {
                    compare(fmt::format("{}[{}]", path, i), *left, *right);
                }
                ++i;
            }
        } else if (head + tail >= moved) {
            add_splice(path, {was, head, was.size() - tail}, {is, head, is.size() - tail});
        } else {
            add_splice(path, {was, 0, was.size() - moved}, {is, moved, is.size()});
        }
    }

    struct Stretch {
        Texts whole;
        std::size_t first;
        std::size_t end;

        std::string text(std::string_view verb) const {
            const auto part = whole.subspan(first, end - first);
            const auto json = fmt::format("[{}]", fmt::join(part, ","));
            return part.empty() ? ""
                                : fmt::format("{} {} at {}, ", verb,
                                              cut_with_count(json, part.size()), first);
        }
    };

    void add_splice(const std::string& path, const Stretch& removed, const Stretch& added) {
        add(path, fmt::format("{}{}length {} -> {}", removed.text("removed"), added.text("added"),
                              removed.whole.size(), added.whole.size()));
    }

    std::string text_;
    std::size_t count_ = 0;
};

std::string json_of_part(ComponentValue value, const std::optional<Field>& field) {
    return field ? json_text(*field, value.bytes.data()) : json_text(value);
}

}  // namespace

std::string cause_text(std::string_view entities) {
    return fmt::format(" (cascade from {})", entities);
}

std::string path_of(const Component& component, const std::optional<Field>& field) {
    return field ? component.name + (field->name.starts_with('@') ? "" : ".") + field->name
                 : component.name;
}

std::string value_json(const Value& value) {
    return json_of_part({value.component.get(), value.bytes, value.capacity}, value.field);
}

std::string value_json(const Values& values, std::size_t row) {
    return json_of_part({values.component.get(), values.bytes(row), values.capacity(row)},
                        values.field);
}

std::string elements_json(const Component& collection, std::span<const std::byte> elements) {
    std::string json = "[";
    for (std::size_t at = 0; at < elements.size(); at += collection.element.size()) {
        json += at == 0 ? "" : ",";
        write_json(json, collection.element, &elements[at]);
    }
    return json + ']';
}

std::string cut(std::string json) {
    if (json.size() > most_value_bytes) {
        json.resize(start_of(json, most_value_bytes).size());
        json += "...";
    }
    return json;
}

std::string value_text(const Value& value) {
    auto json = value_json(value);
    if (value.component->kind == ComponentKind::collection) {
        return cut_with_count(std::move(json),
                              value.bytes.size() / value.component->element.size());
    }
    return json.size() <= most_value_bytes
               ? json
               : fmt::format("{} ({})", cut(std::move(json)), byte_size(value.bytes.size()));
}

std::string elements_text(const Component& collection, std::span<const std::byte> elements) {
    return cut_with_count(elements_json(collection, elements),
                          elements.size() / collection.element.size());
}

std::string differences_text(const Value& before, const Value& after) {
    auto old_json = value_json(before);
    auto new_json = value_json(after);
    const auto old_tree = parse_json(old_json);
    const auto new_tree = parse_json(new_json);
    Differences differences;
    if (old_tree && new_tree) {
        differences.compare({}, old_tree->root(), new_tree->root());
    } else {
        // It is past the parser's limits.
        differences.compare_texts("all", std::move(old_json), std::move(new_json));
    }
    return differences.finish();
}

}  // namespace ecsd::events
