#pragma once

#include <mr/mr.hpp>

/// From customers (`id,name,region`) and orders (`id,customer,cents`), the cents spent in each region.
void spend_by_region(mr::Job& job);
