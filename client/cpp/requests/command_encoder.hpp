#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <ecsd/detail/action.hpp>

#include "base/failure.hpp"
#include "cpp/requests/column_part.hpp"
#include "cpp/requests/command_parts.hpp"
#include "cpp/requests/parameters_part.hpp"
#include "cpp/requests/request_plan.hpp"

namespace ecsd::detail {

/// Writes a request's commands into frames, cutting those that are too large into pieces, and
/// notes in a plan what their reply must look like.
///
/// A command's arguments are checked, and its components resolved, before any of it is written.
/// The commands are in the files `encode_*.cpp`.
class CommandEncoder {
public:
    /// Takes each frame that fills up.
    using Sink = std::function<Result<void>(RequestFrame)>;

    CommandEncoder(RequestFrameBuilder& frame, RequestPlan& plan, std::size_t max_frame,
                   Resolver resolve, Sink sink);

    /// After an error the request must not be committed.
    Result<void> add(const Action& action);

    /// How many entities the commands so far spawn.
    std::uint32_t spawned() const { return spawned_; }

private:
    Result<void> encode(const Define& define);
    Result<void> encode(const Migrate& migrate);
    Result<void> encode(const Describe& describe);
    Result<void> encode(const Spawn& spawn);
    Result<void> encode(const Despawn& despawn);
    Result<void> encode(const Set& set);
    Result<void> encode(const WriteBack& write_back);
    Result<void> encode(const Update& update);
    Result<void> encode(const Remove& remove);
    Result<void> encode(const Rename& rename);
    Result<void> encode(const SetTtl& set);
    Result<void> encode(const CollectionEdit& edit);
    Result<void> encode(const Push& push);
    Result<void> encode(const Pop& pop);
    Result<void> encode(const Trim& trim);
    Result<void> encode(const SetAt& set);
    Result<void> encode(const Insert& insert);
    Result<void> encode(const EraseAt& erase);
    Result<void> encode(const EraseValue& erase);
    Result<void> encode(const Get& get);
    Result<void> encode(const Query& query);
    Result<void> encode(const AggregateQuery& query);
    Result<void> encode(const Expect& expect);
    Result<void> encode(const ExpectValues& expect);
    Result<void> encode(const ExpectNames& expect);
    Result<void> encode(const ExpectCount& expect);
    Result<void> encode(const Hash& hash);
    Result<void> encode(const Stats& stats);
    Result<void> encode(const LogQuery& lines);
    Result<void> encode(const WriteLog& line);
    Result<void> encode(const StartWatch& watch);
    Result<void> encode(const Rewatch& rewatch);
    Result<void> encode(const HistoryAction& action);
    Result<void> encode(const Snapshot& snapshot);
    Result<void> encode(const Mark& mark);
    Result<void> encode(const BeginBackup& backup);
    Result<void> encode(const ReadBackup& read);
    Result<void> encode(const Seek& seek);
    Result<void> encode(const Step& step);
    Result<void> encode(const Unmark& unmark);
    Result<void> encode(const Handover& handover);
    Result<void> encode(const Recover& recover);
    Result<void> encode(const Restore& restore);

    /// For an edit that takes a collection and a list of numbers.
    template <class Create>
    Result<void> encode_numbered(const Target& entities, const ComponentKey& key,
                                 const Numbers& numbers, std::string_view what,
                                 const Create& create);

    /// For an edit that takes an element and an index.
    template <class Edit, class Create>
    Result<void> encode_indexed(const Edit& edit, const Create& create);

    /// Adds a piece for each run of rows. `write(run)` gives its action's table, and `after(run)`
    /// may add pieces that continue it.
    template <class Write, class After>
    Result<void> add_pieces(const Cost& cost, const Write& write, const After& after) {
        std::size_t first = 0;
        do {
            const auto run = begin_piece(cost, first);
            ECSD_TRY(run);
            const auto parameters = write_parameters(cost, *run, frame_);
            frame_.add_command(write(*run), parameters);
            ECSD_TRY(after(*run));
            first += run->count;
        } while (first < cost.rows);
        return {};
    }

    template <class Write>
    Result<void> add_pieces(const Cost& cost, const Write& write) {
        return add_pieces(cost, write, [](Run /*run*/) { return Result<void>{}; });
    }

    /// Refuses cut rows where pushes would not have the effect of one write.
    static Result<void> check_cuts(const TargetPart& target, const ColumnsPart& columns,
                                   bool skips_by_column);
    /// Pushes what the run's last row left out, if it was cut.
    Result<void> push_rest(const TargetPart& target, const ColumnsPart& columns, Run run,
                           const PushOptions& options);

    /// What an empty frame has for one command.
    std::size_t room() const;
    Result<Run> begin_piece(const Cost& cost, std::size_t first);

    PlannedCommand& command() { return plan_.commands.back(); }
    void note_write();
    void note_history(Answer answer, std::string_view feature, Repeat repeat);
    bool note_skips(IfUnable if_unable);
    void note_rows(const SelectionPart& part, Answer answer);

    RequestFrameBuilder& frame_;
    RequestPlan& plan_;
    std::size_t max_frame_;
    Resolver resolve_;
    Sink sink_;
    std::uint32_t spawned_ = 0;
    /// The targets of the current command's earlier pieces.
    std::size_t targets_written_ = 0;
};

}  // namespace ecsd::detail
