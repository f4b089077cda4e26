#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <ecsd/detail/outcome.hpp>
#include <ecsd/position.hpp>
#include <ecsd/small_list.hpp>

#include "cpp/connection/frame_memory.hpp"
#include "cpp/replies/output_decoder.hpp"
#include "cpp/requests/request_plan.hpp"

namespace ecsd::detail {

/// Puts one request's reply together from its frames, with an outcome for each of the user's
/// commands. It trusts nothing that it is given, and does no I/O.
class ReplyDecoder {
public:
    /// The encoder adds to it as the request grows.
    RequestPlan& plan() { return plan_; }
    const RequestPlan& plan() const { return plan_; }

    /// Unique in the process, unlike the request's number on the wire.
    std::uint64_t id() const { return id_; }

    /// Takes the next frame, which is verified and holds a `wire::Reply`. An error means that it
    /// breaks the protocol; a refusal is not one.
    Result<void> add(SharedFrame frame);

    /// Ends the reply without results.
    void fail(Error error);

    /// Forgets a reply that was cut short, so that another can come. If chunks of it have been
    /// taken, the reads of the next are lost, as they would show another moment.
    void restart();

    bool gave_chunks() const { return gave_chunks_; }
    bool has_result(std::size_t command) const;

    bool done() const { return done_; }
    const std::optional<Error>& error() const { return error_; }
    Sequence sequence() const { return sequence_; }

    /// The bytes of the frames since `take_chunks` was last called.
    std::uint64_t held_bytes() const { return held_bytes_; }

    /// Those of the commands whose results have all arrived.
    std::span<const Outcome> outcomes() const;
    Outcome take_outcome(std::size_t command);

    /// Gives up the chunks of queries and gets that have arrived, each with its command.
    std::vector<std::pair<std::uint32_t, Chunk>> take_chunks();

private:
    static std::uint64_t next_id();

    Result<void> add(const wire::ResultPart& result, OutputDecoder& decoder,
                     const std::shared_ptr<const SharedFrame>& frame);
    Result<void> add_rows(const wire::ResultPart& result, OutputDecoder& decoder,
                          const std::shared_ptr<const SharedFrame>& frame);
    Result<void> add_output(const wire::ResultPart& result, OutputDecoder& decoder);
    Result<void> enter_piece(std::size_t index);
    void begin_piece();
    void pass_over_reads();
    Result<void> check_piece() const;
    Result<void> refuse(const wire::Error& error);

    const Piece& piece() const { return plan_.pieces[pieces_begun_ - 1]; }
    const PlannedCommand& command() const { return plan_.commands[piece().command]; }

    std::uint64_t id_ = next_id();
    RequestPlan plan_;
    SmallList<Outcome, 2> outcomes_;
    std::size_t pieces_begun_ = 0;
    /// The counts of the current piece's results so far.
    std::uint64_t piece_count_ = 0;
    /// Earlier commands have no chunks left to take.
    std::size_t first_untaken_ = 0;
    std::uint64_t held_bytes_ = 0;
    Sequence sequence_{};
    std::optional<Error> error_;
    bool done_ = false;
    bool gave_chunks_ = false;
    /// The reply has parts only for the commands that write.
    bool recalled_ = false;
    bool reads_lost_ = false;
};

}  // namespace ecsd::detail
