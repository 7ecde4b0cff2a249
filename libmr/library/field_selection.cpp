#include <fmt/core.h>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>
#include <mr/library.hpp>

namespace mr {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

template <class Use>
void for_each_piece(std::string_view text, std::string_view separator, Use use) {
  for (std::size_t end = 0; (end = text.find(separator)) != kNone; text.remove_prefix(end + separator.size()))
    use(text.substr(0, end));
  use(text);
}

}  // namespace

FieldSelection::FieldSelection(std::string_view spec, std::string separator) : separator_(std::move(separator)) {
  if (separator_.empty()) throw UsageError("a field separator cannot be empty.");
  try {
    const std::size_t colon = spec.find(':');
    key_ = parse_list(spec.substr(0, colon));
    if (colon != kNone) value_ = parse_list(spec.substr(colon + 1));
    if (key_.all_from) throw Error("only the value may have an open range.");
    if (key_.fields.empty()) std::swap(key_, value_);
  } catch (const Error& error) {
    throw UsageError(fmt::format("in the field spec {}, {}", detail::in_quotes(spec), error.what()));
  }
}

FieldSelection::Selected FieldSelection::parse_list(std::string_view list) {
  Selected selected;
  for_each_piece(list, ",", [&](std::string_view item) {
    if (item.empty()) return;
    const std::size_t dash = item.find('-');
    const std::size_t first = dash == 0 ? 0 : parse<std::uint16_t>(item.substr(0, dash));
    if (dash + 1 == item.size()) {
      selected.all_from = first;
      return;
    }
    const std::size_t last = dash == kNone ? first : parse<std::uint16_t>(item.substr(dash + 1));
    if (last < first) throw Error(fmt::format("the range {} runs backwards.", item));
    for (std::size_t field = first; field <= last; ++field) selected.fields.push_back(field);
  });
  return selected;
}

FieldSelection::KeyAndValue FieldSelection::operator()(std::string_view line) {
  add_fields(line);
  return select();
}

FieldSelection::KeyAndValue FieldSelection::operator()(std::string_view key, std::string_view value) {
  add_fields(key);
  return (*this)(value);
}

void FieldSelection::add_fields(std::string_view text) {
  for_each_piece(text, separator_, [this](std::string_view field) { fields_.push_back(field); });
}

FieldSelection::KeyAndValue FieldSelection::select() {
  // As Java's split does. It shows in an open range.
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
  const KeyAndValue result{join(key_), join(value_)};
  fields_.clear();
  return result;
}

std::string_view FieldSelection::join(Selected& selected) const {
  selected.text.clear();
  const auto add = [&](std::size_t field) {
    (selected.text += separator_) += field < fields_.size() ? fields_[field] : "";
  };
  for (const std::size_t field : selected.fields) add(field);
  for (std::size_t field = selected.all_from.value_or(fields_.size()); field < fields_.size(); ++field) add(field);
  return std::string_view(selected.text).substr(std::min(separator_.size(), selected.text.size()));
}

}  // namespace mr
