#pragma once

#include "history/job_record.hpp"

namespace mr::detail {

/// The known reasons for which stages have been slow. `unsplittable_files` is as Recorder gives it.
std::vector<std::string> hints_for(const std::vector<StageStatus>& stages, const JobDetails& details,
                                   const std::vector<std::string>& unsplittable_files);

}  // namespace mr::detail
