#include "cpp/requests/command_encoder.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {
namespace {

/// Small enough that the server takes in one frame while the next is built.
constexpr std::size_t preferred_frame_bytes = 512 * kibibyte;

}  // namespace

CommandEncoder::CommandEncoder(RequestFrameBuilder& frame, RequestPlan& plan, std::size_t max_frame,
                               Resolver resolve, Sink sink)
    : frame_(frame),
      plan_(plan),
      max_frame_(max_frame),
      resolve_(std::move(resolve)),
      sink_(std::move(sink)) {}

Result<void> CommandEncoder::add(const Action& action) {
    plan_.commands.emplace_back();
    targets_written_ = 0;
    return std::visit([this](const auto& arguments) { return encode(arguments); }, action);
}

std::size_t CommandEncoder::room() const {
    return max_frame_ - std::min(max_frame_, RequestFrameBuilder::envelope_bytes);
}

Result<Run> CommandEncoder::begin_piece(const Cost& cost, std::size_t first) {
    const auto whole = cost.bytes_of({first, first == 0 ? cost.rows : 0});
    const auto preferred = std::min(max_frame_, preferred_frame_bytes);
    if (!frame_.empty() && (first != 0 || frame_.size() + whole > preferred)) {
        ECSD_TRY(sink_(frame_.finish(true)));
    }
    const auto used = frame_.size() + cost.fixed_bytes;
    if (first == 0 && used + cost.widest_row_bytes() > max_frame_) {
        return failure(ErrorCode::limit_exceeded,
                       "a command needs {} in one piece, but the server takes frames of up to {}",
                       byte_size(used + cost.widest_row_bytes()), byte_size(max_frame_));
    }
    const auto room = max_frame_ - used;
    const bool stays_whole = !cost.why_whole.empty();
    Run run = cost.run_within(
        first, cost.cut_reluctantly || stays_whole ? room : std::min(room, preferred));
    if (stays_whole && run.count < cost.rows) {
        return failure(ErrorCode::limit_exceeded,
                       "a command needs {}, but the server takes frames of up to {} "
                       "(--max-frame-bytes), and it cannot be cut into pieces: {}",
                       byte_size(whole), byte_size(max_frame_), cost.why_whole);
    }
    run.count = std::max(run.count, std::min<std::size_t>(1, cost.rows - first));

    if (!cost.parameters.empty()) {
        plan_.need(queries_feature);
    }
    frame_.frame().reserve(cost.bytes_of(run) + Cost::table_bytes);
    plan_.pieces.push_back({static_cast<std::uint32_t>(plan_.commands.size() - 1), targets_written_,
                            cost.counts_entities ? std::optional(run.count) : std::nullopt,
                            cost.continues});
    targets_written_ += cost.continues ? 0 : run.count;
    return run;
}

void CommandEncoder::note_write() {
    command().writes = true;
    plan_.repeat = Repeat::by_receipt;
}

bool CommandEncoder::note_skips(IfUnable if_unable) {
    command().skips = if_unable == IfUnable::skip;
    return command().skips;
}

}  // namespace ecsd::detail
