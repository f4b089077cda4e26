#include <ecsd/cluster.hpp>

namespace ecsd {

std::string_view to_string(MemberRole role) {
    switch (role) {
        case MemberRole::absent:
            return "absent";
        case MemberRole::follower:
            return "follower";
        case MemberRole::leader:
            return "leader";
        case MemberRole::waiting:
            break;
    }
    return "waiting";
}

}  // namespace ecsd
