#pragma once

#include "support/jobs.hpp"

namespace mr::test {

using S = std::string_view;
using I = std::int64_t;
using MaybeS = std::optional<S>;
using MaybeI = std::optional<I>;

/// A row's fields between bars, and <null> for one that is unset.
template <class... Fields>
std::string shown(const std::tuple<Fields...>& row) {
  detail::TextBuffer text;
  const auto add = [&]<class F>(const F& field) {
    if constexpr (detail::Optional<F>) {
      if (!field) text.append("<null>");
    }
    detail::format(text, field);
    text.put('|');
  };
  std::apply([&](const auto&... fields) { (add(fields), ...); }, row);
  return std::string(text.text().substr(0, text.text().size() - 1));
}

/// Jobs that show what they read.
template <class... Fields>
std::function<void(Job&)> csv_of(const Lines& columns = {}) {
  return [=](Job& job) {
    job.read_csv<std::tuple<Fields...>>(job.inputs(), {.columns = columns})
        .map(shown<Fields...>)
        .write_text(job.output());
  };
}

template <class... Fields>
std::function<void(Job&)> json_of(const Lines& names) {
  return [=](Job& job) {
    job.read_json<std::tuple<Fields...>>(job.inputs(), names).map(shown<Fields...>).write_text(job.output());
  };
}

}  // namespace mr::test
