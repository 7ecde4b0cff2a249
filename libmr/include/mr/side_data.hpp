#pragma once

#include <mr/context.hpp>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

namespace mr {

/// A side file in a parsed form, made by Job::side_data. Capture it by value.
template <class T>
class SideData {
 public:
  SideData(std::string_view name, std::function<T(const std::string&)> parse) : state_(std::make_shared<State>()) {
    state_->name = name;
    state_->parse = std::move(parse);
  }

  /// The first task of a worker to ask parses the file, and all share the result.
  const T& get(Context& context) const {
    if (!state_->parsed.load(std::memory_order_acquire)) [[unlikely]]
      parse(context);
    return *state_->value;
  }

 private:
  struct State {
    std::string name;
    std::function<T(const std::string&)> parse;
    std::mutex mutex;
    std::atomic<bool> parsed = false;
    std::optional<T> value;
  };

  void parse(Context& context) const {
    const std::scoped_lock lock(state_->mutex);
    if (state_->parsed) return;
    try {
      state_->value.emplace(state_->parse(context.side_file(state_->name)));
    } catch (...) {
      scope_of(context).failed_at = std::string("side file ").append(state_->name);
      throw;
    }
    state_->parsed = true;
  }

  std::shared_ptr<State> state_;
};

}  // namespace mr
