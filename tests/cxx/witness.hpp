/* A move-only capture that records its end. */
#ifndef YOKE_TESTS_WITNESS_HPP
#define YOKE_TESTS_WITNESS_HPP

#include <atomic>
#include <memory>
#include <yoke.h>

class witness
{
public:
    auto capture()
    {
        auto record = [](witness *self) {
            self->in_task_ = yoke_in_task();
            self->ends_++;
        };
        return std::unique_ptr<witness, decltype(record)>(this, record);
    }

    bool is_alive() const { return ends_ == 0; }
    bool ended_well() const { return ends_ == 1 && !in_task_; }

private:
    std::atomic<int> ends_{0};
    std::atomic<bool> in_task_{false};
};

#endif
