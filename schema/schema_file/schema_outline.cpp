#include "schema_file/schema_outline.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/byte_order_mark.hpp"
#include "base/text.hpp"

namespace ecsd::cli {
namespace {

bool in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

/// The length of the comment, string, word or other single character that `text` starts with.
std::size_t token_size(std::string_view text) {
    if (text.starts_with("//")) {
        return text.find_first_of("\r\n");
    }
    if (text.starts_with("/*")) {
        return std::min(text.find("*/", 2), text.size()) + 2;
    }
    if (text.front() == '"' || text.front() == '\'') {
        std::size_t end = 1;
        while (end < text.size() && text[end] != text.front()) {
            end += text[end] == '\\' ? 2 : 1;
        }
        return end + 1;
    }
    return std::max<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin(), 1);
}

bool is_blank(std::string_view token) {
    return token.starts_with("//") || token.starts_with("/*") ||
           token.find_first_of(" \t\r\n") == 0;
}

class Outliner {
public:
    explicit Outliner(std::string_view schema) : schema_(schema) { outline_.text = schema; }

    SchemaOutline run() && {
        auto rest = without_byte_order_mark(schema_);
        for (std::size_t line = 1; !rest.empty();) {
            const auto token = rest.substr(0, token_size(rest));
            rest.remove_prefix(token.size());
            if (token == ";" || token == "{" || token == "}") {
                end_statement(token.front());
            } else if (!is_blank(token)) {
                line_ = words_.empty() ? line : line_;
                words_.push_back(token);
            }
            line += std::ranges::count(token, '\n');
        }
        return std::move(outline_);
    }

private:
    std::string_view word(std::size_t index) const {
        return index < words_.size() ? words_[index] : "";
    }

    /// A name may have spaces around its dots.
    std::string all_after_keyword() const {
        return fmt::to_string(fmt::join(words_.begin() + 1, words_.end(), ""));
    }

    void end_statement(char end) {
        if (end == '{' && !in_type_) {
            in_type_ = true;
            in_table_ = word(0) == "table";
            in_enum_ = word(0) == "enum" || word(0) == "union";
            type_ = fmt::format("{}{}{}", namespace_, namespace_.empty() ? "" : ".", word(1));
            if (word(0) != "rpc_service") {
                add_place(type_);
            }
        } else if (end == '}') {
            if (in_type_ && in_enum_) {
                take_member_attributes();
            }
            in_type_ = false;
        } else if (in_type_) {
            add_field();
        } else if (word(0) == "namespace") {
            namespace_ = all_after_keyword();
        } else if (word(0) == "root_type") {
            outline_.roots.push_back({namespace_, all_after_keyword()});
        } else if (word(0) == "file_identifier") {
            outline_.identifier_literals.emplace_back(word(1));
        }
        words_.clear();
    }

    SchemaOutline::Place& add_place(const std::string& name) {
        const auto order = outline_.places.size();
        return outline_.places[name] = {order, line_};
    }

    void add_field() {
        auto& place = add_place(fmt::format("{}:{}", type_, word(0)));
        const auto equals =
            static_cast<std::size_t>(std::ranges::find(words_, "=") - words_.begin());
        const auto value = word(equals + 1);
        if (in_table_ && word(2) == "string" && equals == 3 && value.find_first_of("\"'") == 0) {
            place.default_literal = value;
            blank_out(equals, 2);
        } else if (in_table_ && word(2) == "[" && value == "[" && word(equals + 2) == "]") {
            blank_out(equals, 3);
        }
    }

    /// The words are the whole body of an enum or union.
    void take_member_attributes() {
        std::size_t member = 0;
        for (std::size_t i = 0; i < words_.size(); ++i) {
            if (word(i) == ",") {
                member = i + 1;
            } else if (word(i) == "(" && i > member) {
                i = take_attribute_list(word(member), i);
            }
        }
    }

    /// Returns the place of its last word. One that is malformed stays, for the parser to refuse.
    std::size_t take_attribute_list(std::string_view member, std::size_t open) {
        std::string member_name(member);
        std::ranges::replace(member_name, '.', '_');
        std::vector<SchemaOutline::MemberAttribute> found;
        std::size_t at = open;
        do {
            const auto name = word(at + 1);
            if (name.empty() || (!in_word(name.front()) && name.find_first_of("\"'") != 0)) {
                return open;
            }
            found.push_back({member_name, std::string(trimmed(name, "\"'")), {}});
            at += 2;
            if (word(at) == ":") {
                // A number may be several words, with its signs.
                for (++at; !word(at).empty() && word(at).find_first_of("(),") != 0; ++at) {
                    found.back().literal += word(at);
                }
            }
        } while (word(at) == ",");
        if (word(at) != ")") {
            return open;
        }
        std::ranges::move(found, std::back_inserter(outline_.member_attributes[type_]));
        blank_out(open, at + 1 - open);
        return at;
    }

    void blank_out(std::size_t first, std::size_t count) {
        for (const auto token : std::span(words_).subspan(first, count)) {
            const auto start = outline_.text.begin() + (token.data() - schema_.data());
            std::replace_if(
                start, start + std::ssize(token), [](char c) { return c != '\n'; }, ' ');
        }
    }

    std::string_view schema_;
    SchemaOutline outline_;
    /// The tokens of the statement so far, and the line of the first.
    std::vector<std::string_view> words_;
    std::size_t line_ = 1;
    std::string namespace_;
    std::string type_;
    bool in_type_ = false;
    bool in_table_ = false;
    /// Or a union.
    bool in_enum_ = false;
};

}  // namespace

SchemaOutline outline_schema(std::string_view schema) {
    return Outliner(schema).run();
}

}  // namespace ecsd::cli
