#pragma once

#include <optional>
#include <string>

namespace mr::detail::s3 {

/// Where requests go, and who signs them. No part of it but the endpoint is ever shown or stored.
struct Account {
  std::string endpoint;
  std::string region;
  std::string key_id;
  std::string secret;
  std::string session_token;
  std::string ca_bundle;
  bool has_bucket_in_host = false;  ///< Where its name allows that, and otherwise in the path.
};

/// The driver's, in a worker that was given it. Otherwise it is read anew from AWS's variables and files. Throws Error
/// if they have no credentials.
Account current_account();

/// What a driver gives its workers: nothing unless its endpoint has served this process.
std::optional<Account> account_for_workers();
void adopt_account(const Account& account);
bool is_adopted();

/// An endpoint that has served a request is worth waiting for, and any other is most likely wrong.
void note_served(const Account& account);
bool has_served(const Account& account);

}  // namespace mr::detail::s3
