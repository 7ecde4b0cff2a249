#include <mr/detail/pulse.hpp>

#include "storage/file.hpp"

namespace mr::detail {

void Pulse::check_wanted() const {
  if (is_cancelled_) throw PlacedError("the attempt was cancelled.");
}

}  // namespace mr::detail
