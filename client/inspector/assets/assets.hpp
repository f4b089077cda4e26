#pragma once

#include <span>
#include <string_view>

namespace ecsd::inspector {

/// A file of client/inspector/web.
struct Asset {
    /// As in a URL: `/main.js`.
    std::string_view path;
    std::string_view content;

    std::string_view content_type() const;
};

std::span<const Asset> assets();

}  // namespace ecsd::inspector
