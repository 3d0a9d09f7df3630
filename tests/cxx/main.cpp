/* Runs the tests that are named. Each gets a process, since they change settings and could hang. */
#include "harness.hpp"

#include <cstdio>
#include <map>
#include <sys/wait.h>
#include <unistd.h>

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

static bool passes(void (*test)())
{
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        test();
        std::exit(EXIT_SUCCESS);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    int failed = 0;
    for (int i = 1; i < argc; i++) {
        auto found = tests().find(argv[i]);
        bool passed = found != tests().end() && passes(found->second);
        std::fprintf(stderr, "%s %s\n", passed ? "passed" : "FAILED", argv[i]);
        failed += !passed;
    }
    return failed || argc < 2 ? EXIT_FAILURE : EXIT_SUCCESS;
}
