#include "network/credentials.hpp"

#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <array>

#include "network/openssl.hpp"
#include "storage/file.hpp"

namespace mr::detail {
namespace {

/// A node's or a worker's actors may still be using OpenSSL's state while the process exits.
[[maybe_unused]] const int kNoCleanUpAtExit = OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

constexpr long kDay = 24L * 60 * 60;
constexpr const char* kAuthorityFile = "ca.pem";

void check(bool succeeded) {
  if (!succeeded) throw Error(fmt::format("cannot make a certificate: {}.", openssl_error()));
}

template <class Write>
std::string to_pem(Write write) {
  const Owned<BIO> text(BIO_new(BIO_s_mem()));
  check(text && write(text.get()) == 1);
  char* data = nullptr;
  const long size = BIO_get_mem_data(text.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

class Identity {
 public:
  /// `purposes` is the extended key usage; an authority has none. Without an `issuer` it signs itself.
  Identity(const char* name, const char* purposes, const Identity* issuer) {
    if (issuer == nullptr) issuer = this;
    X509* const made = certificate_.get();
    std::uint64_t serial = 0;
    check(key_ && made != nullptr && RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1);
    // The serial in the name keeps two clusters' authorities apart in error messages.
    const std::string subject = fmt::format("{} {:016x}", name, serial);
    check(X509_set_version(made, X509_VERSION_3) == 1 &&
          ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), serial | 1) == 1 &&
          X509_gmtime_adj(X509_getm_notBefore(made), -kDay) != nullptr &&
          X509_gmtime_adj(X509_getm_notAfter(made), 3650 * kDay) != nullptr && X509_set_pubkey(made, key_.get()) == 1 &&
          X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                     reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1, 0) == 1 &&
          X509_set_issuer_name(made, X509_get_subject_name(issuer->certificate_.get())) == 1);
    extend(NID_basic_constraints, purposes == nullptr ? "critical,CA:TRUE,pathlen:0" : "critical,CA:FALSE");
    if (purposes != nullptr) extend(NID_ext_key_usage, purposes);
    check(X509_sign(made, issuer->key_.get(), EVP_sha256()) != 0);
  }

  [[nodiscard]] std::string certificate() const {
    return to_pem([this](BIO* out) { return PEM_write_bio_X509(out, certificate_.get()); });
  }
  [[nodiscard]] std::string key() const {
    return to_pem(
        [this](BIO* out) { return PEM_write_bio_PrivateKey(out, key_.get(), nullptr, nullptr, 0, nullptr, nullptr); });
  }

 private:
  void extend(int kind, const char* value) {
    const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, nullptr, kind, value));
    check(extension && X509_add_ext(certificate_.get(), extension.get(), -1) == 1);
  }

  Owned<EVP_PKEY> key_{EVP_EC_gen("P-256")};
  Owned<X509> certificate_{X509_new()};
};

std::string read_whole(const std::string& path, bool is_secret) {
  const File file(path, O_RDONLY, path);
  struct stat status {};
  if (is_secret && fstat(file.descriptor(), &status) == 0 && (status.st_mode & 0077) != 0)
    throw UsageError(fmt::format("{0}: others can use this key.\nRun chmod 600 {0}.", path));
  constexpr std::size_t kLargest = 1 << 20;
  std::string text(std::min<std::uint64_t>(file.version().size, kLargest), '\0');
  text.resize(file.read_at(0, text));
  return text;
}

}  // namespace

Credentials throw_away_credentials() {
  const Identity session("libmr session", "serverAuth,clientAuth", nullptr);
  return {session.certificate(), session.certificate(), session.key()};
}

void create_cluster_credentials(const std::string& directory) {
  const Identity authority("libmr cluster", nullptr, nullptr);
  const Identity node("libmr node", "serverAuth", &authority);
  const Identity driver("libmr driver", "clientAuth", &authority);
  const std::array<std::pair<std::string, std::string>, 5> files{{{kAuthorityFile, authority.certificate()},
                                                                  {"node.pem", node.certificate()},
                                                                  {"node.key", node.key()},
                                                                  {"driver.pem", driver.certificate()},
                                                                  {"driver.key", driver.key()}}};
  const boost::filesystem::path root = directory;
  for (const auto& [name, text] : files) {
    if (boost::filesystem::exists(root / name))
      throw Error(
          fmt::format("{}: there are credentials here already.\nName a new directory.", (root / name).string()));
  }
  if (boost::filesystem::create_directories(root)) boost::filesystem::permissions(root, boost::filesystem::owner_all);
  for (const auto& [name, text] : files) {
    const std::string path = (root / name).string();
    const File file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, name.ends_with(".key") ? 0600 : 0644),
                    path);
    file.write_at(0, text);
    file.sync();
  }
}

Credentials load_credentials(const std::string& directory, ClusterRole role) try {
  const std::string own = directory + (role == ClusterRole::node ? "/node" : "/driver");
  return {read_whole(directory + "/" + kAuthorityFile, false), read_whole(own + ".pem", false),
          read_whole(own + ".key", true)};
} catch (const PlacedError& error) {
  throw UsageError(fmt::format("{}\n--credentials names a directory that `mr cluster init` made.", error.what()));
}

}  // namespace mr::detail
