/* Registers the tests of yoke.hpp, and gives them their assertions. */
#ifndef YOKE_TESTS_HARNESS_HPP
#define YOKE_TESTS_HARNESS_HPP

#include <yoke.hpp>

bool add_test(const char *name, void (*test)()) noexcept;
void require(bool holds, const char *what, const char *file, int line);

#define TEST(name)                                                                                 \
    static void name();                                                                            \
    static const bool name##_is_added = add_test(#name, name);                                     \
    static void name()

#define REQUIRE(...) require((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

inline bool contains(const std::string &text, const char *words)
{
    return text.find(words) != std::string::npos;
}

/* Whether the action throws a yoke::error with that status and those words. */
template <class Action> bool throws(yoke_status status, const char *words, Action action)
{
    try {
        action();
    } catch (const yoke::error &error) {
        return error.status() == status && contains(error.what(), words);
    }
    return false;
}

inline bool fails(const yoke::future &future, yoke_status status, const char *words)
{
    return throws(status, words, [&] { future.get(); });
}

#endif
