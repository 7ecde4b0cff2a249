#pragma once

#include <stdexcept>

namespace mr {

/// A job failed. From Session::run, the message names the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The command line or the options are wrong, and nothing ran.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// An input is missing or an output is in the way, and nothing ran.
class PathError : public Error {
 public:
  using Error::Error;
};

/// With --explain, Session::run throws this once it has printed the plan, since there is no result to go on with.
class Explained : public Error {
 public:
  Explained() : Error("the job was only explained.") {}
};

/// The job was cancelled through its handle, or by `mr job kill`.
class Cancelled : public Error {
 public:
  Cancelled() : Error("the job was cancelled.") {}
};

/// Thrown by mr::parse, or by a step, to say that the record is at fault and not the program. It fails the job as any
/// exception does, unless --max-bad-records lets the record be skipped.
class BadRecord : public Error {
 public:
  using Error::Error;
};

/// Thrown by user code to have its task run again, up to four attempts in all.
/// Any other exception fails the job at once, because it would only be thrown again.
class TransientError : public Error {
 public:
  using Error::Error;
};

}  // namespace mr
