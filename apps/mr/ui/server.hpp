#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace mr::ui {

/// Serves the history on loopback until the process ends. `announce` gets the page's address, which holds the token
/// that every request needs. Throws Error if the port is taken.
void serve(std::uint16_t port, const std::function<void(const std::string&)>& announce);

}  // namespace mr::ui
