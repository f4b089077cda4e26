#include "inspector/assets/assets.hpp"

namespace ecsd::inspector {

std::string_view Asset::content_type() const {
    return path.ends_with(".js")    ? "text/javascript; charset=utf-8"
           : path.ends_with(".css") ? "text/css; charset=utf-8"
           : path.ends_with(".svg") ? "image/svg+xml"
                                    : "text/html; charset=utf-8";
}

std::span<const Asset> assets() {
    using std::string_view_literals::operator""sv;
    static constexpr Asset all[] = {
#include "assets.inc"
    };
    return all;
}

}  // namespace ecsd::inspector
