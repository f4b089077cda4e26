#include <ecsd/error.hpp>

namespace ecsd {

std::string_view to_string(ErrorCode code) {
    switch (code) {
        case ErrorCode::malformed:
            return "malformed";
        case ErrorCode::unsupported_version:
            return "unsupported_version";
        case ErrorCode::unsupported_feature:
            return "unsupported_feature";
        case ErrorCode::limit_exceeded:
            return "limit_exceeded";
        case ErrorCode::invalid_argument:
            return "invalid_argument";
        case ErrorCode::invalid_expression:
            return "invalid_expression";
        case ErrorCode::null_handle:
            return "null_handle";
        case ErrorCode::unissued_handle:
            return "unissued_handle";
        case ErrorCode::stale_handle:
            return "stale_handle";
        case ErrorCode::unknown_name:
            return "unknown_name";
        case ErrorCode::name_taken:
            return "name_taken";
        case ErrorCode::unknown_component:
            return "unknown_component";
        case ErrorCode::missing_component:
            return "missing_component";
        case ErrorCode::schema_changed:
            return "schema_changed";
        case ErrorCode::definition_conflict:
            return "definition_conflict";
        case ErrorCode::expectation_failed:
            return "expectation_failed";
        case ErrorCode::wrong_world:
            return "wrong_world";
        case ErrorCode::history_lost:
            return "history_lost";
        case ErrorCode::shutting_down:
            return "shutting_down";
        case ErrorCode::timed_out:
            return "timed_out";
        case ErrorCode::read_only:
            return "read_only";
        case ErrorCode::disk_full:
            return "disk_full";
        case ErrorCode::disk_error:
            return "disk_error";
        case ErrorCode::damaged:
            return "damaged";
        case ErrorCode::outcome_unknown:
            return "outcome_unknown";
        case ErrorCode::not_applied:
            return "not_applied";
        case ErrorCode::superseded:
            return "superseded";
        case ErrorCode::collection_full:
            return "collection_full";
        case ErrorCode::no_element:
            return "no_element";
        case ErrorCode::data_loss:
            return "data_loss";
        case ErrorCode::access_denied:
            return "access_denied";
        case ErrorCode::duplicate_key:
            return "duplicate_key";
        case ErrorCode::out_of_bounds:
            return "out_of_bounds";
        case ErrorCode::dangling_reference:
            return "dangling_reference";
        case ErrorCode::still_referenced:
            return "still_referenced";
        case ErrorCode::not_leader:
            return "not_leader";
        case ErrorCode::behind:
            return "behind";
        case ErrorCode::too_few_copies:
            return "too_few_copies";
        case ErrorCode::no_connection:
            return "no_connection";
        case ErrorCode::layout_mismatch:
            return "layout_mismatch";
        case ErrorCode::unknown:
            break;
    }
    return "unknown";
}

}  // namespace ecsd
