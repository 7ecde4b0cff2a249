#include "ui/page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "encoding/random_token.hpp"
#include "history/record_format.hpp"

namespace mr::ui {
namespace {

constexpr std::string_view kPage =
#include "page.inc"
    ;

std::string page_with(const std::string& json) {
  std::string page = boost::replace_all_copy(std::string(kPage), "%NONCE%", detail::random_token());
  // No text of the job's can then end the element that it lies in.
  boost::replace_first(page, "%JOB%", boost::replace_all_copy(json, "<", "\\u003c"));
  return page;
}

}  // namespace

std::string job_as_json(const detail::JobRecord& job) {
  return fmt::format(R"({{"status":{},"counts":{},"details":{}}})", detail::to_json(job.status),
                     detail::to_json(job.counts), detail::to_json(job.details));
}

std::string live_page() { return page_with("null"); }
std::string report_page(const detail::JobRecord& job) { return page_with(job_as_json(job)); }

}  // namespace mr::ui
