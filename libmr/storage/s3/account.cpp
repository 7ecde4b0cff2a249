#include "storage/s3/account.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/property_tree/ini_parser.hpp>
#include <fmt/core.h>
#include <re2/re2.h>

#include <mutex>

#include "process/environment.hpp"
#include "storage/file.hpp"

namespace mr::detail::s3 {
namespace {

using Ini = boost::property_tree::ptree;

struct Known {
  std::mutex mutex;
  std::optional<Account> adopted;
  std::optional<Account> served;
};

Known& known() {
  static Known& instance = *new Known;  // An interrupt may clean up while the process exits.
  return instance;
}

/// Empty if there is no such file or section.
Ini section_of(const char* path_variable, const std::string& usual_name, const std::string& section) {
  const std::string path = variable(path_variable).value_or(variable("HOME").value_or("") + "/.aws/" + usual_name);
  std::ifstream in(path);
  Ini file;
  try {
    if (in) boost::property_tree::read_ini(in, file);
  } catch (const boost::property_tree::ini_parser_error& error) {
    throw PlacedError(fmt::format("{}:{}: {}.", path, error.line(), error.message()));
  }
  const auto found = file.find(section);
  return found == file.not_found() ? Ini() : found->second;
}

Account read_account() {
  const std::string profile = variable("AWS_PROFILE").value_or("default");
  const Ini config = section_of("AWS_CONFIG_FILE", "config", profile == "default" ? profile : "profile " + profile);
  const auto setting = [&](const char* first, const char* second, const char* in_config, const char* otherwise) {
    return variable(first).value_or(variable(second).value_or(config.get(in_config, otherwise)));
  };
  Account account{boost::trim_right_copy_if(setting("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "endpoint_url", ""),
                                            boost::is_any_of("/")),
                  setting("AWS_REGION", "AWS_DEFAULT_REGION", "region", "us-east-1"),
                  variable("AWS_ACCESS_KEY_ID").value_or(""),
                  variable("AWS_SECRET_ACCESS_KEY").value_or(""),
                  variable("AWS_SESSION_TOKEN").value_or(""),
                  variable("AWS_CA_BUNDLE").value_or(config.get("ca_bundle", ""))};
  if (account.key_id.empty()) {
    const Ini saved = section_of("AWS_SHARED_CREDENTIALS_FILE", "credentials", profile);
    const Ini& keys = saved.empty() ? config : saved;
    account.key_id = keys.get("aws_access_key_id", "");
    account.secret = keys.get("aws_secret_access_key", "");
    account.session_token = keys.get("aws_session_token", "");
  }
  if (account.key_id.empty() || account.secret.empty()) {
    throw PlacedError(
        fmt::format("there are no credentials for S3.\nSet AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
                    "put them in ~/.aws/credentials under [{}].",
                    profile));
  }
  static const RE2& form = *new RE2(R"((https?://[\w.:\[\]-]+(/[\w./~-]*)?)? [\w-]+ [!-~]+ [!-~]*)");
  if (!RE2::FullMatch(
          fmt::format("{} {} {} {}", account.endpoint, account.region, account.key_id, account.session_token), form)) {
    throw PlacedError(
        "the settings for S3 are malformed.\nAWS_ENDPOINT_URL is of the form https://host:port, and "
        "neither the region nor a key has spaces.");
  }
  return account;
}

}  // namespace

Account current_account() {
  const std::scoped_lock lock(known().mutex);
  return known().adopted ? *known().adopted : read_account();
}

std::optional<Account> account_for_workers() {
  const std::scoped_lock lock(known().mutex);
  return known().served;
}

void adopt_account(const Account& account) {
  const std::scoped_lock lock(known().mutex);
  known().adopted = account;
}

bool is_adopted() {
  const std::scoped_lock lock(known().mutex);
  return known().adopted.has_value();
}

void note_served(const Account& account) {
  const std::scoped_lock lock(known().mutex);
  known().served = account;
}

bool has_served(const Account& account) {
  const std::scoped_lock lock(known().mutex);
  return known().served && known().served->endpoint == account.endpoint;
}

}  // namespace mr::detail::s3
