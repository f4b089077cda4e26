#include "commands/rights/sight.hpp"

#include <vector>

#include "access/visible_catalog.hpp"

namespace ecsd::commands {

void Sight::work_out() {
    edition_.reset();
    readable_.clear();
    writable_.clear();
    if (hides_components()) {
        visible_ = access::visible_catalog(*whole_, *rights_);
    }
    if (hides_components() || !rights_->write.names.empty()) {
        for (const Component* component : catalog().all()) {
            readable_.set(index_of(component->id));
            if (rights_->writes(*component)) {
                writable_.set(index_of(component->id));
            }
        }
    }
    edition_ = whole_->edition();
}

Sight& Sights::of(const access::SharedRights& rights, const Catalog& whole) {
    Sight* sight = &of_all_;
    if (!rights->write.all || !rights->sees_all()) {
        const auto* known = by_rights_.find(rights.get());
        sight = known != nullptr ? known->get() : &add(rights);
    }
    sight->look_at(whole);
    return *sight;
}

Sight& Sights::add(const access::SharedRights& rights) {
    std::vector<const access::Rights*> unused;
    for (const auto& [key, sight] : by_rights_) {
        if (sight->rights().use_count() == 1) {
            unused.push_back(key);
        }
    }
    for (const auto* key : unused) {
        by_rights_.erase(key);
    }
    auto sight = std::make_unique<Sight>(rights);
    return *(by_rights_[rights.get()] = std::move(sight));
}

}  // namespace ecsd::commands
