#pragma once

#include <string>
#include <string_view>

#include "support/daemon/process.hpp"

namespace ecsd::test {

inline std::string read_sample(const std::string& name) {
    return read_file(ECSD_SAMPLES_DIR "/" + name);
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
