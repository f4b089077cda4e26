#include "base/note.hpp"

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"

namespace ecsd {

Result<void> check_note(std::string_view text) {
    if (text.size() > max_note_bytes) {
        return failure(ErrorCode::limit_exceeded, "the note has {} bytes; the limit is {}",
                       text.size(), max_note_bytes);
    }
    if (!is_utf8(text)) {
        return failure(ErrorCode::invalid_argument, "the note {} is not valid UTF-8",
                       in_quotes(text));
    }
    return {};
}

}  // namespace ecsd
