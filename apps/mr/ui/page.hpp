/// The web page, with its style and script inside it.
#pragma once

#include "history/job_record.hpp"

namespace mr::ui {

/// All that the page shows of one job.
std::string job_as_json(const detail::JobRecord& job);

/// One that asks the server for the jobs.
std::string live_page();
/// One that holds the job.
std::string report_page(const detail::JobRecord& job);

}  // namespace mr::ui
