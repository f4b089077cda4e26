#include "expressions/syntax/passage.hpp"

#include <algorithm>

#include "base/failure.hpp"

namespace ecsd::expressions {

std::string_view Passage::label() const {
    switch (role) {
        case Role::condition:
            return "where";
        case Role::update_of_matches:
        case Role::update_of_list:
            return "update";
        case Role::order:
            return "order by";
        case Role::groups:
            return "group by";
        case Role::aggregates:
            break;
    }
    return "aggregate";
}

Error Passage::at(Span span, const Error& error) const {
    const auto before = text.substr(0, span.begin);
    const auto line = text.find('\n') == std::string_view::npos
                          ? ""
                          : fmt::format("line {}, ", std::ranges::count(before, '\n') + 1);
    const auto code =
        error.code == ErrorCode::invalid_argument ? ErrorCode::invalid_expression : error.code;
    return failure(code, "{}, {}column {}: {}", label(), line, span.begin - before.rfind('\n'),
                   error.message);
}

}  // namespace ecsd::expressions
