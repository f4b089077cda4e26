#include "schema_file/schema_sources.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::cli {
namespace {

constexpr const char* builtin_text =
#include "builtin_schema.inc"
    ;

SchemaSources* active = nullptr;

}  // namespace

Result<std::string> read_schema_source(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text;
    std::array<char, 16 * kibibyte> block{};
    while (file && text.size() <= max_schema_file_bytes) {
        file.read(block.data(), block.size());
        text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    }
    if (text.size() > max_schema_file_bytes) {
        return failure(ErrorCode::invalid_argument, "{}: the file is larger than the limit of {}",
                       path, byte_size(max_schema_file_bytes));
    }
    if (!file.eof()) {
        return failure(ErrorCode::invalid_argument, "cannot read {}: {}", path,
                       std::strerror(errno));
    }
    // The parser would take a zero byte for the end of the file.
    if (text.find('\0') != std::string::npos) {
        return failure(ErrorCode::invalid_argument,
                       "{}: the file holds zero bytes; save it as UTF-8 text", path);
    }
    return text;
}

SchemaSources::SchemaSources(const std::string& root_path, std::string_view root_text)
    : previous_exists_(flatbuffers::SetFileExistsFunction(exists)),
      previous_load_(flatbuffers::SetLoadFileFunction(load)) {
    invariant(active == nullptr, "one schema is parsed at a time");
    outlines_[root_path] = outline_schema(root_text);
    outlines_[fmt::format("{}/ecsd.fbs", builtin_folder)] = outline_schema(builtin_text);
    active = this;
}

SchemaSources::~SchemaSources() {
    active = nullptr;
    flatbuffers::SetFileExistsFunction(previous_exists_);
    flatbuffers::SetLoadFileFunction(previous_load_);
}

bool SchemaSources::exists(const char* path) {
    std::error_code unreadable;
    return active->outlines_.contains(path) || std::filesystem::exists(path, unreadable);
}

bool SchemaSources::load(const char* path, bool /*binary*/, std::string* text) {
    static constexpr std::size_t root_and_builtin = 2;
    auto& outlines = active->outlines_;
    if (!outlines.contains(path)) {
        if (!exists(path)) {
            return false;
        }
        auto read =
            outlines.size() < max_schema_includes + root_and_builtin
                ? read_schema_source(path)
                : failure(ErrorCode::invalid_argument, "{}: a schema can include at most {} files",
                          path, max_schema_includes);
        if (!read) {
            active->error_ = read.error();
            return false;
        }
        outlines[path] = outline_schema(*read);
    }
    *text = outlines[path].text;
    return true;
}

}  // namespace ecsd::cli
