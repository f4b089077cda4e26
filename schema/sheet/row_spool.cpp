#include "sheet/row_spool.hpp"

#include <cerrno>
#include <system_error>

#include <unistd.h>

#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"

namespace ecsd {
namespace {

/// It goes before each row's text.
struct RowHead {
    std::uint64_t bytes;
    std::uint32_t cells;
    std::uint32_t is_complete;
};

std::string spool_folder() {
    const auto folder = environment_value("TMPDIR");
    return folder.empty() ? "/tmp" : folder;
}

Error spool_failure() {
    const auto reason = std::generic_category().message(errno);
    return failure(ErrorCode::invalid_argument,
                   "cannot keep the rows in a temporary file in {}: {}. Set TMPDIR to another "
                   "directory",
                   in_quotes(spool_folder()), reason);
}

bool visit_rows(std::string_view block, const std::function<bool(const RowSpool::Row&)>& visit) {
    while (!block.empty()) {
        const auto head = load<RowHead>(block.data());
        if (!visit({block.substr(sizeof head, head.bytes), head.cells, head.is_complete != 0})) {
            return false;
        }
        block.remove_prefix(sizeof head + head.bytes);
    }
    return true;
}

}  // namespace

Result<void> RowSpool::add(const Row& row) {
    const RowHead head{row.text.size(), row.cells, row.is_complete ? 1U : 0U};
    block_.append(reinterpret_cast<const char*>(&head), sizeof head);
    block_ += row.text;
    return block_.size() < memory_bytes_ ? Result<void>{} : spill();
}

Result<void> RowSpool::spill() {
    if (!file_) {
        auto path = spool_folder() + "/ecsd-rows-XXXXXX";
        const int descriptor = ::mkstemp(path.data());
        if (descriptor < 0) {
            return spool_failure();
        }
        ::unlink(path.c_str());
        file_.reset(::fdopen(descriptor, "w+"));
    }
    const std::size_t size = block_.size();
    if (!file_ || std::fwrite(&size, sizeof size, 1, file_.get()) != 1 ||
        std::fwrite(block_.data(), 1, size, file_.get()) != size || std::fflush(file_.get()) != 0) {
        return spool_failure();
    }
    ++blocks_in_file_;
    block_.clear();
    return {};
}

Result<void> RowSpool::drain(const std::function<bool(const Row&)>& visit) && {
    if (file_ && std::fseek(file_.get(), 0, SEEK_SET) != 0) {
        return spool_failure();
    }
    std::string block;
    for (; blocks_in_file_ > 0; --blocks_in_file_) {
        std::size_t size = 0;
        if (std::fread(&size, sizeof size, 1, file_.get()) != 1) {
            return spool_failure();
        }
        block.resize(size);
        if (std::fread(block.data(), 1, size, file_.get()) != size) {
            return spool_failure();
        }
        if (!visit_rows(block, visit)) {
            return {};
        }
    }
    visit_rows(block_, visit);
    return {};
}

}  // namespace ecsd
