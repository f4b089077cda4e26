#include "client/cpp/support/game_world.hpp"
#include "schema_file/schema_reader.hpp"

namespace ecsd::test {

std::vector<Component> schema_components(const std::string& path) {
    std::vector<Component> components;
    for (const auto& declaration : cli::read_schema(ECSD_PROJECT "/" + path).value()) {
        components.push_back(declaration.component);
    }
    return components;
}

}  // namespace ecsd::test
