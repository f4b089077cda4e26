#include "wire/token.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/byte_order_mark.hpp"
#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"

namespace ecsd {
namespace {

/// A token, and any amount of white space that an editor would leave around it.
constexpr std::size_t max_token_file_bytes = 64 * kibibyte;

Result<std::string> read_token_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text(max_token_file_bytes + 1, '\0');
    file.read(text.data(), std::ssize(text));
    if (file.good()) {
        return failure(ErrorCode::invalid_argument, "the token file {} is larger than {}",
                       in_quotes(path), byte_size(max_token_file_bytes));
    }
    if (!file.eof()) {
        return failure(ErrorCode::invalid_argument, "cannot read the token file {}: {}",
                       in_quotes(path), std::generic_category().message(errno));
    }
    text.resize(file.gcount());
    return checked_token(text, in_quotes(path));
}

}  // namespace

Result<std::string> checked_token(std::string_view text, std::string_view source) {
    text = trimmed(without_byte_order_mark(text), " \t\r\n");
    if (!std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; })) {
        return failure(ErrorCode::invalid_argument,
                       "the token in {} must be one line of ASCII with no spaces; a file is read "
                       "as UTF-8",
                       source);
    }
    if (text.size() < min_token_bytes || text.size() > max_token_bytes) {
        return failure(ErrorCode::invalid_argument,
                       "the token in {} must have from {} to {} characters; `openssl rand -hex 16` "
                       "makes one",
                       source, min_token_bytes, max_token_bytes);
    }
    return std::string(text);
}

Result<std::string> find_token(const std::string& file, const std::string& variable) {
    if (!file.empty()) {
        return read_token_file(file);
    }
    const auto text = environment_value(variable);
    const auto path = environment_value(variable + "_FILE");
    if (!text.empty() && !path.empty()) {
        return failure(ErrorCode::invalid_argument, "both {0} and {0}_FILE are set; keep one",
                       variable);
    }
    if (!path.empty()) {
        return read_token_file(path);
    }
    return text.empty() ? text : checked_token(text, variable);
}

}  // namespace ecsd
