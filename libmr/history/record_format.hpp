/// A job's record as it is stored, and as JSON.
#pragma once

#include "history/job_record.hpp"
#include "storage/file.hpp"

namespace mr::detail {

/// How much of a record is wanted. Each part costs more than all before it.
enum class RecordPart { status, counts, details };

void write_job_record(const File& file, const JobRecord& record);
/// Throws Error if the file is damaged or of a later version.
JobRecord read_job_record(const File& file, RecordPart up_to);

// The names are those of the schema.
std::string to_json(const JobStatus& status);
std::string to_json(const std::vector<JobStatus>& jobs);
std::string to_json(const JobCounts& counts);
std::string to_json(const JobDetails& details);
std::string to_json(const std::vector<AttemptRecord>& attempts);

}  // namespace mr::detail
