#include "storage/s3/account.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>
#include <re2/re2.h>

#include <mutex>

#include "process/environment.hpp"
#include "storage/file.hpp"
#include "storage/s3/profile.hpp"

namespace mr::detail::s3 {
namespace {

struct Known {
  std::mutex mutex;
  std::optional<Account> adopted;
  std::optional<Account> served;
};

Known& known() {
  static Known& instance = *new Known;  // An interrupt may clean up while the process exits.
  return instance;
}

Account read_account() {
  const Profile profile = read_profile();
  // The first of these variables and settings that has a value.
  const auto first_of = [&](std::initializer_list<const char*> names) -> std::string {
    for (const char* name : names) {
      const auto setting = profile.settings.find(name);
      if (setting != profile.settings.end() && !setting->second.empty()) return setting->second;
      if (const auto value = std::string_view(name).starts_with("AWS_") ? variable(name) : std::nullopt) return *value;
    }
    return {};
  };
  const auto is_on = [&](std::initializer_list<const char*> names) { return boost::iequals(first_of(names), "true"); };
  const bool has_keys_in_variables = variable("AWS_ACCESS_KEY_ID").has_value();
  Account account{first_of({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "services.s3.endpoint_url", "s3.endpoint_url",
                            "s3api.endpoint_url", "endpoint_url"}),
                  first_of({"AWS_REGION", "AWS_DEFAULT_REGION", "region"}),
                  first_of({"AWS_ACCESS_KEY_ID", "aws_access_key_id"}),
                  first_of({has_keys_in_variables ? "AWS_SECRET_ACCESS_KEY" : "aws_secret_access_key"}),
                  first_of({has_keys_in_variables ? "AWS_SESSION_TOKEN" : "aws_session_token"}),
                  first_of({"AWS_CA_BUNDLE", "ca_bundle"})};
  boost::trim_right_if(account.endpoint, boost::is_any_of("/"));
  if (account.region.empty()) account.region = "us-east-1";
  const std::string style = first_of({"s3.addressing_style"});
  account.has_bucket_in_host = style == "virtual";
  if (account.endpoint.empty() || is_on({"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "ignore_configured_endpoint_urls"})) {
    account.endpoint = fmt::format(
        "https://s3{}{}.{}.amazonaws.com{}", is_on({"AWS_USE_FIPS_ENDPOINT", "use_fips_endpoint"}) ? "-fips" : "",
        is_on({"AWS_USE_DUALSTACK_ENDPOINT", "s3.use_dualstack_endpoint", "use_dualstack_endpoint"}) ? ".dualstack"
                                                                                                     : "",
        account.region, account.region.starts_with("cn-") ? ".cn" : "");
    account.has_bucket_in_host = style != "path";
  }
  if (account.key_id.empty() || account.secret.empty()) {
    throw PlacedError(
        fmt::format("there are no credentials for S3.\nSet AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
                    "put them in ~/.aws/credentials under [{}].",
                    profile.name));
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
