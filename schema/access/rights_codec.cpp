#include "access/rights_codec.hpp"

#include <string>
#include <vector>

#include "wire/wire_view.hpp"

namespace ecsd::access {

flatbuffers::Offset<wire::Rights> encode_rights(flatbuffers::FlatBufferBuilder& builder,
                                                const Rights& rights, std::size_t max_list_bytes) {
    const auto encode_list = [&](const std::vector<std::string>& names) {
        // Its offset, its length, and a terminator with padding.
        constexpr std::size_t bytes_around_name = 12;
        std::size_t bytes = 0;
        for (const std::string& name : names) {
            bytes += name.size() + bytes_around_name;
        }
        return bytes <= max_list_bytes ? builder.CreateVectorOfStrings(names) : 0;
    };
    std::vector<std::string> words;
    for (const Right right : every_right) {
        if (rights.may.has(right)) {
            words.emplace_back(to_string(right));
        }
    }
    const auto token = builder.CreateString(rights.token);
    const auto read = encode_list(rights.read.names);
    const auto write = encode_list(rights.write.names);
    const auto may = builder.CreateVectorOfStrings(words);
    return wire::CreateRights(builder, token, rights.read.all, read, rights.write.all, write, may,
                              read.IsNull(), write.IsNull());
}

Rights decode_rights(const wire::Rights& table) {
    Rights rights{
        std::string(view(table.token())), {table.read_all(), {}}, {table.write_all(), {}}, {}};
    for (const auto* name : elements(table.read())) {
        rights.read.names.emplace_back(view(name));
    }
    for (const auto* name : elements(table.write())) {
        rights.write.names.emplace_back(view(name));
    }
    for (const auto* word : elements(table.may())) {
        if (const auto right = right_named(view(word))) {
            rights.may.add(*right);
        }
    }
    return rights;
}

}  // namespace ecsd::access
