#include "cpp/backup_reader.hpp"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "cpp/requests/outgoing_request.hpp"

namespace ecsd::detail {
namespace {

constexpr std::uint64_t piece_bytes = mebibyte;
constexpr std::size_t max_pieces_in_flight = 8;

class PieceReader {
public:
    PieceReader(Connection& connection, const Backup& backup, const BackupSink& sink)
        : connection_(connection), backup_(backup), sink_(sink) {}

    Result<void> run() {
        for (std::uint32_t file = 0; file < backup_.files.size(); ++file) {
            const auto size = backup_.files[file].bytes;
            std::uint64_t offset = 0;
            do {
                ECSD_TRY(deliver_down_to(max_pieces_in_flight - 1));
                const auto bytes = std::min(piece_bytes, size - offset);
                asked_.push_back({{file, offset}, bytes, ask({file, offset})});
                offset += bytes;
            } while (offset < size);
        }
        return deliver_down_to(0);
    }

private:
    struct Asked {
        ReadBackup start;
        std::uint64_t bytes;
        std::shared_ptr<ReplyDecoder> reply;
    };

    std::shared_ptr<ReplyDecoder> ask(ReadBackup start) {
        OutgoingRequest request(connection_);
        request.add(HistoryAction{start});
        return request.finish();
    }

    Result<void> deliver_down_to(std::size_t in_flight) {
        for (; asked_.size() > in_flight; asked_.pop_front()) {
            ECSD_TRY(deliver(asked_.front()));
        }
        return {};
    }

    /// The server chooses the size of its pieces, so it may take several to fill one of these.
    Result<void> deliver(Asked& asked) {
        while (true) {
            connection_.read_until([&] { return asked.reply->done(); });
            if (connection_.reconnections() != reconnections_) {
                return failure(ErrorCode::no_connection,
                               "the connection was lost during the backup");
            }
            if (const auto& error = asked.reply->error()) {
                return *error;
            }
            auto bytes = std::get<std::vector<std::byte>>(asked.reply->take_outcome(0).output);
            bytes.resize(std::min<std::uint64_t>(bytes.size(), asked.bytes));
            if (bytes.empty() && asked.bytes != 0) {
                return malformed("less of a file than it had listed");
            }
            ECSD_TRY(sink_(backup_, asked.start.file, bytes));
            asked.start.offset += bytes.size();
            asked.bytes -= bytes.size();
            if (asked.bytes == 0) {
                return {};
            }
            asked.reply = ask(asked.start);
        }
    }

    Connection& connection_;
    const Backup& backup_;
    const BackupSink& sink_;
    /// The server keeps a backup only for the connection that began it.
    std::uint64_t reconnections_ = connection_.reconnections();
    std::deque<Asked> asked_;
};

}  // namespace

Result<Backup> read_backup(Connection& connection, const BackupSink& sink) {
    auto listed = OutgoingRequest::call(connection, HistoryAction{BeginBackup{}});
    ECSD_TRY(listed);
    auto backup = std::get<Backup>(std::move(listed->output));
    ECSD_TRY(PieceReader(connection, backup, sink).run());
    return backup;
}

}  // namespace ecsd::detail
