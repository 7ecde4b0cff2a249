/// What a process leaves behind is removed only if that process is certainly gone, so its name says whose it is.
#pragma once

#include <string>
#include <string_view>

namespace mr::detail {

/// A new name of letters, digits and dashes that tells the kernel's boot, the container and this process.
std::string owned_name();

enum class Owner {
  alive,
  gone,
  in_another_container,  ///< Of this boot.
  of_another_boot,       ///< Or of another host.
  unknown,
};

/// Of a name that begins with one from `owned_name`.
Owner owner_of(std::string_view name);

}  // namespace mr::detail
