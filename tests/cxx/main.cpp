/* Runs the test that is named. Each gets a process, since they change settings. */
#include "harness.hpp"

#include <cstdio>

static std::map<std::string, void (*)()> &tests()
{
    static std::map<std::string, void (*)()> by_name;
    return by_name;
}

bool add_test(const char *name, void (*test)()) noexcept
{
    return tests().emplace(name, test).second;
}

/* It does not unwind, since a destructor may wait for what the test has left undone. */
void require(bool holds, const char *what, const char *file, int line)
{
    if (holds)
        return;
    std::fprintf(stderr, "%s:%d: not so: %s\n", file, line, what);
    std::_Exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    auto found = tests().find(argc == 2 ? argv[1] : "");
    if (found == tests().end()) {
        std::fputs("usage: suite TEST\n", stderr);
        return 2;
    }
    found->second();
    std::puts("passed");
}
