#include "cli/import/keys.hpp"

#include <cstdint>
#include <utility>

#include "base/raw_bytes.hpp"

namespace ecsd::cli {

ValueBytes ruled_part(const Rule& rule, ValueBytes value) {
    return rule.kind == ComponentKind::value ? value.subspan(rule.field.offset, rule.field.size())
                                             : value;
}

Filter holders_of(const Rule& rule, std::span<const ValueBytes> keys) {
    Parameter list;
    list.name = "keys";
    list.type = rule.field.type;
    list.is_list = true;
    list.is_text = rule.kind == ComponentKind::text;
    list.offsets.resize(list.is_text ? 1 : 0);
    for (const ValueBytes key : keys) {
        list.data += as_text(key);
        if (list.is_text) {
            list.offsets.push_back(static_cast<std::uint32_t>(list.data.size()));
        }
    }
    return {.where = rule.path + " in $keys", .params = {std::move(list)}};
}

}  // namespace ecsd::cli
