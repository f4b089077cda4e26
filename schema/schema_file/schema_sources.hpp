#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <flatbuffers/util.h>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"
#include "schema_file/schema_outline.hpp"

namespace ecsd::cli {

inline constexpr std::size_t max_schema_file_bytes = 16 * mebibyte;
/// The files that one schema includes, directly or not.
inline constexpr std::size_t max_schema_includes = 256;

/// An include folder that is not on any disk, and holds only `ecsd.fbs`.
inline constexpr const char* builtin_folder = "<built-in>";

Result<std::string> read_schema_source(const std::string& path);

/// While it lives, the FlatBuffers parser reads included files through it. The library's hooks are
/// global, so only one may live at a time.
class SchemaSources {
public:
    SchemaSources(const std::string& root_path, std::string_view root_text);
    SchemaSources(const SchemaSources&) = delete;
    SchemaSources& operator=(const SchemaSources&) = delete;
    ~SchemaSources();

    /// Each file that has been read, by the path that the parser used.
    std::map<std::string, SchemaOutline>& outlines() { return outlines_; }

    /// Why a file that exists could not be read, which the parser does not say.
    const std::optional<Error>& error() const { return error_; }

private:
    static bool exists(const char* path);
    static bool load(const char* path, bool binary, std::string* text);

    std::map<std::string, SchemaOutline> outlines_;
    std::optional<Error> error_;
    flatbuffers::FileExistsFunction previous_exists_;
    flatbuffers::LoadFileFunction previous_load_;
};

}  // namespace ecsd::cli
