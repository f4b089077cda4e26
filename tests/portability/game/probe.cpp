// Connects as the environment says, with a time-out of so many milliseconds, and then runs the word
// on each line of its input. It answers the connection and each word with one line.

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

namespace {

std::string run(ecsd::Client& world, const std::string& word) {
    if (word == "flood") {
        // Far more than the sockets hold.
        world.expect(std::vector<ecsd::Entity>(4'000'000)).value();
        return "sent";
    }
    std::string attributes;
    for (const auto& component : world.describe().value()) {
        for (const auto& field : component.layout->fields) {
            for (const auto& [name, value] : field.attributes) {
                attributes.append(name).append("=").append(value).append(" ");
            }
        }
    }
    return attributes;
}

}  // namespace

int main(int /*count*/, char** arguments) try {
    const std::chrono::milliseconds timeout(std::stoi(arguments[1]));
    auto world =
        ecsd::connect({.connect_timeout = timeout, .timeout = timeout, .reconnect_timeout = {}})
            .value();
    std::cout << "connected\n" << std::flush;
    for (std::string word; std::cin >> word;) {
        std::cout << run(world, word) << '\n' << std::flush;
    }
} catch (const ecsd::Exception& exception) {
    std::cout << to_string(exception.error().code) << ": " << exception.error().message << '\n';
}
