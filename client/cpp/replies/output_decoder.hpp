#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <protocol_generated.h>

#include <ecsd/chunk.hpp>
#include <ecsd/cluster.hpp>
#include <ecsd/groups.hpp>
#include <ecsd/log_lines.hpp>
#include <ecsd/migration.hpp>
#include <ecsd/restoration.hpp>
#include <ecsd/result.hpp>
#include <ecsd/statistics.hpp>

#include "cpp/connection/frame_memory.hpp"
#include "cpp/requests/request_plan.hpp"

namespace ecsd::detail {

/// The error for a message that breaks the protocol.
Error malformed(std::string_view what);

Error decode_error(const wire::Error& error);

/// Zero if it is absent.
Id id_of(const wire::Id* id);

/// Turns the tables of one verified frame into the library's types, and checks their meaning.
///
/// Offsets may be shared, so a small frame could decode to a vast amount. Past a multiple of the
/// frame's size this copies no more, and fails.
class OutputDecoder {
public:
    explicit OutputDecoder(std::size_t frame_bytes) : bytes_left_(max_expansion * frame_bytes) {}

    /// The chunk points into the frame, and shares it.
    Result<Chunk> decode(const wire::Rows& rows, const PlannedCommand& command,
                         const std::shared_ptr<const SharedFrame>& frame);

    /// Appends a part's `count` groups.
    Result<void> decode(const wire::Groups& groups, std::uint64_t count, Groups& into);
    Result<void> decode(const wire::Explanation& explanation, Explanation& into);
    Result<void> decode(const wire::Skipped& skipped, const Piece& piece,
                        std::vector<Skipped>& into);
    Result<void> decode(const wire::Descriptions& descriptions, std::vector<Component>& into);
    Result<void> decode(const flatbuffers::Vector<flatbuffers::Offset<wire::Component>>* tables,
                        std::vector<Component>& into);
    Result<void> decode(const wire::Descriptions& descriptions, Migrated& into);
    Result<void> decode(const wire::Plan& plan, Migrated& into);
    Result<void> decode(const wire::Digest& digest, std::string& into);
    Result<void> decode(const wire::Statistics& statistics,
                        std::shared_ptr<const Statistics>& into);
    Result<void> decode(const wire::LogLines& lines, LogLines& into);
    Result<void> decode(const wire::Moment& moment, std::shared_ptr<const Moment>& into);
    Result<void> decode(const wire::BackupFiles& files, Backup& into);
    Result<void> decode(const wire::Bytes& bytes, std::vector<std::byte>& into);
    Result<void> decode(const wire::Restoration& restoration, Restoration& into);
    Result<void> decode(const wire::Succession& succession, Succession& into);

private:
    static constexpr std::size_t max_expansion = 8;

    bool spend(std::size_t bytes);
    std::string copy(const flatbuffers::String* text);
    Result<void> within_budget() const;

    /// A chunk that has only its entities and its memory.
    Result<Chunk> decode_handles(const wire::Rows& rows,
                                 const std::shared_ptr<const SharedFrame>& frame);
    /// `planned` is null for a column that was not named.
    Result<RawColumn> decode(const wire::Column& from, std::size_t rows,
                             const PlannedColumn* planned);
    Result<NameSpan> decode(const wire::Strings* names, std::size_t rows);
    Result<GroupColumn> decode_heading(const wire::GroupColumn& from);
    Result<void> append(const wire::GroupColumn& from, std::uint64_t count, GroupColumn& into);
    TableStats decode(const wire::TableStats& table);
    ClientStats decode(const wire::ClientStats& client);
    HistoryStats decode(const wire::HistoryStats& history);
    ReplicationStats decode(const wire::ReplicationStats& replication);
    ClusterStats decode(const wire::ClusterStats& cluster);

    std::size_t bytes_left_;
    bool overspent_ = false;
};

}  // namespace ecsd::detail
