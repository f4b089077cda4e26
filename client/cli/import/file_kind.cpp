#include "cli/import/file_kind.hpp"

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::cli {
namespace {

Result<void> check_is_text(std::string_view start, std::string_view format) {
    constexpr std::string_view zip_archive = "PK\x03\x04";
    constexpr std::string_view old_workbook = "\xD0\xCF\x11\xE0";
    if (start.starts_with(zip_archive) || start.starts_with(old_workbook)) {
        return failure(ErrorCode::invalid_argument,
                       "it is a workbook, such as .xlsx or .ods, or another archive. Save the "
                       R"(sheet as "CSV UTF-8", and import that)");
    }
    const auto first = start.substr(0, 2);
    if (first == "\xFF\xFE" || first == "\xFE\xFF" || first.find('\0') != std::string_view::npos) {
        return failure(ErrorCode::invalid_argument, "it is UTF-16, not UTF-8. Save it as {}",
                       format);
    }
    return {};
}

/// From the first character that is neither white space nor a byte order mark.
std::string_view content_of(std::string_view start) {
    return trimmed(start, " \t\r\n\xEF\xBB\xBF");
}

}  // namespace

Result<void> check_could_be_sheet(std::string_view start) {
    ECSD_TRY(check_is_text(start, R"("CSV UTF-8")"));
    const auto object = trimmed(content_of(start), "[ \t\r\n");
    if (object.starts_with('{') && content_of(object.substr(1)).find_first_of("\"}") == 0) {
        return failure(ErrorCode::invalid_argument, "it is JSON, not a sheet. Pass --format json");
    }
    return {};
}

Result<void> check_could_be_json(std::string_view start) {
    ECSD_TRY(check_is_text(start, "UTF-8"));
    const auto content = content_of(start);
    if (content.find_first_of("{[") != 0 &&
        content.substr(0, content.find('{')).find_first_of(",;\t\r\n") != std::string_view::npos) {
        return failure(ErrorCode::invalid_argument,
                       "it is not JSON. If it is a sheet, pass --format csv");
    }
    return {};
}

}  // namespace ecsd::cli
