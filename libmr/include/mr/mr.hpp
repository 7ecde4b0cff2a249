/// The one header that a job includes.
#pragma once

#include <mr/codec.hpp>
#include <mr/cogroup.hpp>
#include <mr/context.hpp>
#include <mr/counters.hpp>
#include <mr/dataset.hpp>
#include <mr/error.hpp>
#include <mr/grouped.hpp>
#include <mr/history.hpp>
#include <mr/job.hpp>
#include <mr/key_fields.hpp>
#include <mr/keys.hpp>
#include <mr/library.hpp>
#include <mr/map_files.hpp>
#include <mr/samplers.hpp>
#include <mr/session.hpp>
#include <mr/split_points.hpp>
#include <mr/text.hpp>
