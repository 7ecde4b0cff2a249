#include "task/failure.hpp"

#include <fmt/core.h>

#include <new>
#include <system_error>

#include "options/machine.hpp"

namespace mr::detail {
namespace {

std::string remedy_for_exhaustion(std::string_view otherwise) {
  const std::optional<std::uint64_t> limit = address_space_limit();
  if (!limit) return std::string(otherwise);
  return fmt::format("`ulimit -v` limits the address space to {} MiB. Raise that, or lower --threads and --memory.",
                     *limit >> 20);
}

}  // namespace

Failure current_failure(const std::function<std::string()>& place) {
  Failure failure;
  try {
    throw;
  } catch (const RelayedFailure& relayed) {
    return {relayed.kind, relayed.what(), relayed.culprit};
  } catch (const StorageError& error) {
    return {Failure::Kind::storage, error.what()};
  } catch (const PlacedError& error) {
    return {Failure::Kind::error, error.what()};
  } catch (const UsageError& error) {
    return {Failure::Kind::usage, error.what()};
  } catch (const TransientError& error) {
    failure = {Failure::Kind::transient, error.what()};
  } catch (const std::bad_alloc&) {
    failure.message = "out of memory.\n" + remedy_for_exhaustion("Lower --memory, or keep less in user code.");
  } catch (const std::system_error& error) {
    // That is all that std::thread says.
    const bool is_of_thread = error.what() == std::generic_category().message(EAGAIN);
    failure.message = is_of_thread ? "cannot start a thread.\n" +
                                         remedy_for_exhaustion("Lower --threads, or raise the process's limits.")
                                   : error.what();
  } catch (const std::exception& error) {
    failure.message = error.what();
  } catch (...) {
    failure.message = "user code threw something that is no std::exception.";
  }
  if (const std::string where = place ? place() : ""; !where.empty()) failure.message = where + ": " + failure.message;
  return failure;
}

}  // namespace mr::detail
