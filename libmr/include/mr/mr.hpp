/// The one header that a job includes.
#pragma once

#include <mr/codec.hpp>
#include <mr/context.hpp>
#include <mr/counters.hpp>
#include <mr/dataset.hpp>
#include <mr/error.hpp>
#include <mr/grouped.hpp>
#include <mr/job.hpp>
#include <mr/session.hpp>
#include <mr/text.hpp>
