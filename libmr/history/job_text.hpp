/// A job's record as text for a terminal. What comes from data is escaped.
#pragma once

#include "history/job_record.hpp"

namespace mr::detail {

/// At most `width` bytes of the text, with line ends and all that could control a terminal escaped.
std::string one_line(std::string_view text, std::size_t width);

std::string_view name_of(JobState state);

enum class Length { one_screen, full };

std::string notes_of(const JobStatus& status);

/// The id, the time, the stages, the counters that matter, any hints, and the output or the error.
std::string summary_of(const JobRecord& record, Length length);

/// All counters but the built-in ones that are zero.
std::string counters_as_text(const JobCounts& counts);

/// Each attempt under a heading, and why any worker was lost.
std::string logs_as_text(const JobDetails& details);

/// A line with a bar for each stage that has begun, with the running ones first in line for the `rows`.
std::string progress_bars(const JobStatus& status, std::size_t rows);
/// The running stages on one line.
std::string progress_line(const JobStatus& status);

}  // namespace mr::detail
