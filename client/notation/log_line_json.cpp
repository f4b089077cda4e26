#include "notation/log_line_json.hpp"

#include "json/json_object.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::cli {

std::string log_line_json(const LogLine& line) {
    return JsonObject{}
        .number("line", line.number)
        .text("time", to_rfc_3339(line.time))
        .text("level", to_string(line.level))
        .text("source", line.source)
        .text("text", line.text)
        .finish();
}

}  // namespace ecsd::cli
