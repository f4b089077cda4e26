#include "net/readers/job.hpp"

#include <string>
#include <utility>

#include "base/protocol_limits.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::net {
namespace {

/// The tables around an answer, or a whole error.
constexpr std::size_t answer_envelope_bytes = 64 * kibibyte;

Result<std::span<const std::byte>> answer_in(const wire::Message& message) {
    if (const auto* error = message.body_as_Error()) {
        return Error{static_cast<ErrorCode>(error->code()), std::string(view(error->message()))};
    }
    const auto& data = *message.body_as_Reply()->results()->Get(0)->output_as_Bytes()->data();
    return std::as_bytes(std::span{data.data(), data.size()});
}

}  // namespace

void ReaderJob::poll() {
    if (!reader_) {
        return;
    }
    const auto frame = reader_->next(max_answer_bytes_ + answer_envelope_bytes);
    if (frame && !*frame) {
        return;
    }
    reader_.reset();
    std::exchange(done_, {})(frame ? answer_in((*frame)->message()) : frame.error());
}

}  // namespace ecsd::net
