#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

#include <ecsd/invariant.hpp>

namespace ecsd::test {

/// A new temporary folder, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder() { invariant(::mkdtemp(path_.data()) != nullptr, "a folder can be made"); }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() { std::filesystem::remove_all(path_); }

    std::string path(const std::string& name) const { return path_ + "/" + name; }

    /// Returns the file's path.
    std::string write(const std::string& name, std::string_view text) const {
        std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
        std::ofstream(path(name), std::ios::binary) << text;
        return path(name);
    }

private:
    std::string path_ = std::filesystem::temp_directory_path() / "ecsctl-XXXXXX";
};

inline std::string read_sample(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream(ECSD_SAMPLES_DIR "/" + name, std::ios::binary).rdbuf();
    return text.str();
}

/// With a byte order mark and CRLF.
inline std::string as_saved_on_windows(std::string_view text) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : text) {
        saved += c == '\n' ? "\r" : "";
        saved += c;
    }
    return saved;
}

}  // namespace ecsd::test
