#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"

namespace ecsd::cli {

/// A file, a pipe or, for `-`, standard input, read once from start to end.
class InputFile {
public:
    explicit InputFile(const std::string& path);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    /// Whether it could be opened.
    const Result<void>& status() const { return status_; }

    /// For messages.
    const std::string& name() const { return name_; }

    /// The next block, valid until the next call, or nothing at the end.
    Result<std::string_view> read();

    /// Lets another `InputFile` of the same path read the same again. False for a pipe.
    bool rewind();

    std::uint64_t bytes_read() const { return bytes_read_; }
    /// 0 if that is not known.
    std::uint64_t size() const { return size_; }

private:
    static constexpr std::size_t block_bytes = 256 * kibibyte;

    std::string name_;
    int descriptor_;
    Result<void> status_;
    std::vector<char> block_ = std::vector<char>(block_bytes);
    std::uint64_t bytes_read_ = 0;
    std::uint64_t size_ = 0;
};

}  // namespace ecsd::cli
