#include <cstdio>

#include "healer.hpp"

int main() {
    std::printf("%d\n", heal("hero"));
}
