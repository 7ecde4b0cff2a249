#include "task/failure.hpp"

#include <new>

namespace mr::detail {

Failure current_failure(const std::function<std::string()>& place) {
  Failure failure;
  try {
    throw;
  } catch (const RelayedFailure& relayed) {
    return {relayed.kind, relayed.what(), relayed.culprit};
  } catch (const ScratchError& error) {
    return {Failure::Kind::scratch, error.what()};
  } catch (const PlacedError& error) {
    return {Failure::Kind::error, error.what()};
  } catch (const UsageError& error) {
    return {Failure::Kind::usage, error.what()};
  } catch (const TransientError& error) {
    failure = {Failure::Kind::transient, error.what()};
  } catch (const std::bad_alloc&) {
    failure.message = "out of memory.\nLower --memory, or keep less in user code.";
  } catch (const std::exception& error) {
    failure.message = error.what();
  } catch (...) {
    failure.message = "user code threw something that is no std::exception.";
  }
  if (const std::string where = place ? place() : ""; !where.empty()) failure.message = where + ": " + failure.message;
  return failure;
}

}  // namespace mr::detail
