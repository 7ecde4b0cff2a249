/// The type-erased boundaries at which fused chains of user functions meet.
#pragma once

#include <mr/detail/record.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace mr::detail {

/// One piece of a running task. The engine opens operators last to first, and settles and closes them first to last.
class Operator {
 public:
  Operator() = default;
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  virtual void open() = 0;
  virtual void settle() {}
  /// False once more rows would change nothing.
  [[nodiscard]] virtual bool wants_rows() const { return true; }
  virtual void close() = 0;
};

template <class T>
class Receiver : public Operator {
 public:
  /// Works through `rows`, keeping `position` at the index of the current one.
  virtual void push(std::span<const T> rows, std::size_t& position) = 0;
};

/// An operator that reads sorted records: a reducer or a combiner.
class SortedReader : public Operator {
 public:
  /// There is a stream for each shuffle that its node reads.
  virtual void read(std::span<RecordStream* const> inputs) = 0;
};

/// The operators that take a node's rows. All are Receivers of its row type.
using Consumers = std::vector<Operator*>;

template <class T>
class Outlet {
 public:
  explicit Outlet(Consumers consumers) : consumers_(std::move(consumers)) {}

  void push(std::span<const T> rows, std::size_t& position) const {
    if (consumers_.size() == 1) return static_cast<Receiver<T>*>(consumers_[0])->push(rows, position);
    // Row by row, so that where branches meet again their order does not depend on the size of a batch.
    for (position = 0; position < rows.size(); ++position) {
      std::size_t only = 0;
      for (Operator* consumer : consumers_) static_cast<Receiver<T>*>(consumer)->push(rows.subspan(position, 1), only);
    }
    position = 0;
  }

  [[nodiscard]] bool wants_rows() const {
    return std::any_of(consumers_.begin(), consumers_.end(),
                       [](const Operator* consumer) { return consumer->wants_rows(); });
  }

  void operator()(const T& row) const {
    std::size_t position = 0;
    push({&row, 1}, position);
  }

 private:
  Consumers consumers_;
};

}  // namespace mr::detail
