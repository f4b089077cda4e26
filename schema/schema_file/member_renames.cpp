#include "schema_file/member_renames.hpp"

#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "types/type_checker.hpp"

namespace ecsd::cli {

Result<std::map<std::string, std::string>> old_member_names(const ParsedSchema& schema,
                                                            const fb::EnumDef& type) {
    static constexpr std::string_view arrow = "->";
    std::vector<std::pair<std::string, std::string>> renames;
    for (const auto entry : split(attribute(type, "ecsd_renamed").value_or(""), ",")) {
        const auto at = entry.find(arrow);
        if (at == std::string_view::npos) {
            return schema.refuse({type},
                                 R"((ecsd_renamed) takes pairs such as "Old -> New", not {})",
                                 in_quotes(trimmed(entry)));
        }
        renames.emplace_back(trimmed(entry.substr(0, at)),
                             trimmed(entry.substr(at + arrow.size())));
    }
    for (const auto& [member, name, literal] : schema.member_attributes(type)) {
        if (name == "was") {
            renames.emplace_back(unquote(literal).value_or(literal), member);
        }
    }
    std::map<std::string, std::string> old_names;
    for (const auto& [old_name, name] : renames) {
        if (type.Lookup(name) == nullptr) {
            return schema.refuse({type}, "{} is renamed to {}, which it does not declare",
                                 in_quotes(old_name), in_quotes(name));
        }
        if (const auto checked = check_identifier(old_name, Dots::refused); !checked) {
            return schema.refuse({type}, "the old name of {}: {}", name, checked.error().message);
        }
        if (const auto [known, is_new] = old_names.emplace(name, old_name);
            !is_new && known->second != old_name) {
            return schema.refuse({type}, "{} cannot have been both {} and {}", name, known->second,
                                 old_name);
        }
    }
    return old_names;
}

}  // namespace ecsd::cli
