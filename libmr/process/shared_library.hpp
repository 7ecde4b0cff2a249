#pragma once

#include <dlfcn.h>

#include <string>

#include "storage/file.hpp"

namespace mr::detail {

/// A library that few jobs need, and that would slow the start of all if it were linked. It stays loaded.
class SharedLibrary {
 public:
  /// Throws an Error that says which `feature` needs the Debian `package`.
  SharedLibrary(const char* file, const std::string& feature, const std::string& package)
      : handle_(dlopen(file, RTLD_NOW)) {
    if (handle_ == nullptr)
      throw PlacedError(feature + " needs " + file + ", which cannot be loaded.\nInstall the package " + package + ".");
  }

  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

 private:
  void* handle_;
};

}  // namespace mr::detail

/// Declares a member `name` that points to the function `prefix##name`, in a class whose `library` comes before it.
#define MR_LIBRARY_FUNCTION(prefix, name) \
  decltype(prefix##name)* const name = library.function<decltype(prefix##name)>(#prefix #name)
