#pragma once

#include <cstdint>
#include <string_view>

#include <ecsd/position.hpp>

#include "records/bytes.hpp"

namespace ecsd::records {

/// Who asked for a change. It views a request or a record, and lasts no longer.
struct Origin {
    /// In the place of the length of a client's name, it says that a token's name comes first. So
    /// an origin without one is stored as format 1 stored it.
    static constexpr std::uint32_t token_marker = UINT32_MAX;

    std::string_view client;
    /// Zero if the client gave none.
    Id id;
    std::string_view address;
    std::uint64_t connection = 0;
    /// The client's own number for the request.
    std::uint64_t number = 0;
    std::string_view note;
    /// The name of the token that the server checked. Empty if it needed none.
    std::string_view token{};

    void write(ByteWriter& out) const {
        if (!token.empty()) {
            out.put(token_marker);
            out.text(token);
        }
        out.text(client);
        out.put(id);
        out.text(address);
        out.put(connection);
        out.put(number);
        out.text(note);
    }

    static Origin read(ByteReader& in) {
        std::string_view token;
        if (ByteReader ahead = in; ahead.get<std::uint32_t>() == token_marker) {
            token = ahead.text();
            in = ahead;
        }
        return {
            in.text(), in.get<Id>(), in.text(), in.get<std::uint64_t>(), in.get<std::uint64_t>(),
            in.text(), token};
    }
};

}  // namespace ecsd::records
