#include "wire/tls_reason.hpp"

#include <system_error>

#include <openssl/err.h>

namespace ecsd {

std::string take_tls_reason() {
    const auto error = ERR_get_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(error)) {
        return std::generic_category().message(ERR_GET_REASON(error));
    }
    const char* reason = ERR_reason_error_string(error);
    return reason != nullptr ? reason : "no reason is known";
}

}  // namespace ecsd
