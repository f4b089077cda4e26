#include "access/disclosure.hpp"

namespace ecsd::access {

Id client_id_shown_to(const Rights& rights, Id id) {
    return rights.can_change() && !rights.may.has(Right::admin) ? Id{id.high, 0} : id;
}

Error error_shown_to(const Rights& rights, const Error& error) {
    if (error.code != ErrorCode::damaged || rights.sees_all()) {
        return error;
    }
    return {ErrorCode::damaged,
            "the world's history is damaged; `ecsd replay DIR --verify` says where"};
}

}  // namespace ecsd::access
