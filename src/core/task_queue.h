// Work that runs behind the caller's back, in order, on one thread of its own.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace tiepoint {

// After a task has thrown no other runs, and every push and wait throws its exception.
class TaskQueue {
 public:
  // At most `capacity` tasks are unfinished at once, which bounds the memory that they hold.
  explicit TaskQueue(std::size_t capacity);
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;
  // Runs the remaining tasks first.
  ~TaskQueue();

  // Waits for room.
  void push(std::function<void()> task);
  // Waits until every task has run.
  void wait();

 private:
  void work();
  std::unique_lock<std::mutex> wait_for_fewer_than(std::size_t count);

  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;  // The front one may be running.
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace tiepoint
