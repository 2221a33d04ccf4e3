#include "core/task_queue.h"

#include <utility>

namespace tiepoint {

TaskQueue::TaskQueue(std::size_t capacity) : capacity_(capacity), thread_([this] { work(); }) {}

TaskQueue::~TaskQueue() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void TaskQueue::push(std::function<void()> task) {
  const auto lock = wait_for_fewer_than(capacity_);
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

void TaskQueue::wait() { wait_for_fewer_than(1); }

std::unique_lock<std::mutex> TaskQueue::wait_for_fewer_than(std::size_t count) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || tasks_.size() < count; });
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

void TaskQueue::work() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return closing_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    std::function<void()> task = std::move(tasks_.front());
    std::exception_ptr failure;
    lock.unlock();
    try {
      std::exchange(task, nullptr)();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    tasks_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace tiepoint
