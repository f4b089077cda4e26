#include "simulation/tokens.hpp"

#include <fmt/format.h>

#include "support/model/model_components.hpp"

namespace ecsd::test::simulation {
namespace {

/// Every `step`th of the workload's components.
access::ComponentNames listed(std::size_t step) {
    access::ComponentNames list{.names = {"Score", "sim.Spare", "sim.Wide"}};
    for (const auto* samples :
         {&model::sample_components(), &model::variable_samples(), &model::ruled_samples()}) {
        for (std::size_t i = 0; i < samples->size(); i += step) {
            list.names.push_back((*samples)[i].name);
        }
    }
    for (std::size_t i = 0; i < 6; i += step) {
        list.names.push_back(fmt::format("kit.T{}", i));
        list.names.push_back(fmt::format("sim.Tag{}", i));
    }
    return list;
}

}  // namespace

const std::array<access::Rights, 3>& players_rights() {
    static const std::array all{
        access::all_rights("main"), access::all_rights("game"),
        access::Rights{"listed", {.all = true}, listed(1), access::RightSet::all()}};
    return all;
}

const access::Rights& onlooker_rights() {
    static const access::Rights rights{.token = "onlooker", .read = listed(2)};
    return rights;
}

}  // namespace ecsd::test::simulation
