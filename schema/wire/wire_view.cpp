#include "wire/wire_view.hpp"

#include <algorithm>

#include "base/failure.hpp"

namespace ecsd {

Result<StringsView> StringsView::of(const wire::Strings* strings) {
    StringsView result;
    if (strings == nullptr) {
        return result;
    }
    const auto data = view(strings->data());
    const auto& offsets = elements(strings->offsets());
    result.text_ = {reinterpret_cast<const char*>(data.data()), data.size()};
    result.offsets_ = {offsets.data(), offsets.size()};
    const bool covers = result.offsets_.empty()
                            ? data.empty()
                            : result.offsets_.front() == 0 && result.offsets_.back() == data.size();
    if (!covers || !std::ranges::is_sorted(result.offsets_)) {
        return failure(ErrorCode::invalid_argument,
                       "the offsets of a list of strings must rise from 0 to its {} bytes",
                       data.size());
    }
    return result;
}

}  // namespace ecsd
