#pragma once

#include <cstdint>
#include <string_view>

#include <ecsd/position.hpp>

#include "records/bytes.hpp"

namespace ecsd::records {

/// Who asked for a change. It views a request or a record, and lasts no longer.
struct Origin {
    std::string_view client;
    /// Zero if the client gave none.
    Id id;
    std::string_view address;
    std::uint64_t connection = 0;
    /// The client's own number for the request.
    std::uint64_t number = 0;
    std::string_view note;

    void write(ByteWriter& out) const {
        out.text(client);
        out.put(id);
        out.text(address);
        out.put(connection);
        out.put(number);
        out.text(note);
    }

    static Origin read(ByteReader& in) {
        return {
            in.text(), in.get<Id>(), in.text(), in.get<std::uint64_t>(), in.get<std::uint64_t>(),
            in.text()};
    }
};

}  // namespace ecsd::records
