#include "access/needs.hpp"

#include <string>
#include <vector>

#include <fmt/ranges.h>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::access {

Error Needs::refusal(const Rights& rights, std::string_view what) const {
    if (changes && !rights.can_change()) {
        const auto token = rights.token == read_only_token
                               ? "token"
                               : fmt::format("token {}", in_quotes(rights.token));
        return failure(ErrorCode::read_only,
                       "this connection has the read-only {}, which does not allow {}", token,
                       what);
    }
    std::vector<std::string_view> words;
    for (const Right right : every_right) {
        if (may.has(right) && !rights.may.has(right)) {
            words.push_back(to_string(right));
        }
    }
    std::string lacking;
    lacking += reads_all && !rights.read.all ? " --read all" : "";
    lacking += writes_all && !rights.write.all ? " --write all" : "";
    lacking += words.empty() ? "" : fmt::format(" --may {}", fmt::join(words, ","));
    return failure(ErrorCode::access_denied, "the token {} does not allow {}, which needs{}",
                   in_quotes(rights.token), what, lacking);
}

}  // namespace ecsd::access
