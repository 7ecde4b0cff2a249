#include "network/tls.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "network/openssl.hpp"

namespace mr::detail {
namespace {

/// Many TLS records go through one system call.
constexpr long kSocketBufferBytes = 128 << 10;

Owned<BIO> reader_of(const std::string& text) {
  return Owned<BIO>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

/// An encrypted key must not make a daemon ask for its password.
int no_password(char* /*into*/, int /*size*/, int /*writing*/, void* /*unused*/) { return -1; }

bool load_into(SSL_CTX* context, const Credentials& credentials) {
  const Owned<X509> certificate(
      PEM_read_bio_X509(reader_of(credentials.certificate).get(), nullptr, no_password, nullptr));
  const Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(reader_of(credentials.key).get(), nullptr, no_password, nullptr));
  if (!certificate || !key || SSL_CTX_use_cert_and_key(context, certificate.get(), key.get(), nullptr, 1) != 1)
    return false;
  const Owned<BIO> authorities = reader_of(credentials.authority);
  int trusted = 0;
  while (const Owned<X509> authority{PEM_read_bio_X509(authorities.get(), nullptr, no_password, nullptr)})
    trusted += X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get());
  return trusted != 0;
}

/// OpenSSL's own socket writes would raise SIGPIPE, which a library must neither cause nor ignore.
int send_quietly(BIO* bio, const char* bytes, int size) {
  const auto sent = static_cast<int>(
      send(static_cast<int>(BIO_get_fd(bio, nullptr)), bytes, static_cast<std::size_t>(size), MSG_NOSIGNAL));
  BIO_clear_retry_flags(bio);
  if (sent <= 0 && BIO_sock_should_retry(sent) != 0) BIO_set_retry_write(bio);
  return sent;
}

/// A buffer in front of the socket. It is the caller's to free.
BIO* buffered(const File& socket) {
  static const BIO_METHOD* const quiet_socket = [] {
    BIO_METHOD* const method = BIO_meth_new(BIO_TYPE_SOCKET, "socket");
    BIO_meth_set_create(method, BIO_meth_get_create(BIO_s_socket()));
    BIO_meth_set_destroy(method, BIO_meth_get_destroy(BIO_s_socket()));
    BIO_meth_set_ctrl(method, BIO_meth_get_ctrl(BIO_s_socket()));
    BIO_meth_set_read(method, BIO_meth_get_read(BIO_s_socket()));
    BIO_meth_set_write(method, send_quietly);
    return method;
  }();
  Owned<BIO> sink(BIO_new(quiet_socket));
  Owned<BIO> buffer(BIO_new(BIO_f_buffer()));
  if (!sink || !buffer || BIO_set_buffer_size(buffer.get(), kSocketBufferBytes) != 1) throw std::bad_alloc();
  BIO_set_fd(sink.get(), socket.descriptor(), BIO_NOCLOSE);
  return BIO_push(buffer.release(), sink.release());
}

[[noreturn]] void fail(const SSL* ssl, int error, int system_error) {
  const int reason = ERR_GET_REASON(ERR_peek_error());
  const std::string text = openssl_error();
  constexpr std::string_view kRemedy = "Both ends need credentials from the same `mr cluster init`.";
  if (const long verdict = SSL_get_verify_result(ssl); verdict != X509_V_OK)
    throw Rejected(
        fmt::format("its certificate is not trusted: {}.\n{}", X509_verify_cert_error_string(verdict), kRemedy));
  constexpr std::array kRefusals{SSL_AD_BAD_CERTIFICATE,     SSL_AD_UNSUPPORTED_CERTIFICATE,
                                 SSL_AD_CERTIFICATE_EXPIRED, SSL_AD_CERTIFICATE_UNKNOWN,
                                 SSL_AD_UNKNOWN_CA,          SSL_AD_DECRYPT_ERROR};
  if (error == SSL_ERROR_SSL && std::ranges::count(kRefusals, reason - SSL_AD_REASON_OFFSET) != 0)
    throw Rejected(fmt::format("it refused this end's certificate: {}.\n{}", text, kRemedy));
  if (error == SSL_ERROR_SSL && reason != SSL_R_UNEXPECTED_EOF_WHILE_READING)
    throw NetworkError(fmt::format("TLS failed: {}.", text));
  throw NetworkError(error == SSL_ERROR_SYSCALL && system_error != 0
                         ? std::generic_category().message(system_error) + "."
                         : "the connection was closed.");
}

}  // namespace

Network::Network(const Credentials& credentials, std::chrono::milliseconds timeout)
    : context_(SSL_CTX_new(TLS_method()), OpensslFree()),
      timeout_(timeout),
      stopped_(eventfd(0, EFD_CLOEXEC), "an event") {
  SSL_CTX* const context = context_.get();
  if (context == nullptr || SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) != 1 ||
      SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") != 1 || SSL_CTX_set_num_tickets(context, 0) != 1 ||
      !load_into(context, credentials))
    throw UsageError(fmt::format("the credentials cannot be used: {}.", openssl_error()));
  ERR_clear_error();
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
}

void Network::wait(int descriptor, short events, Patience patience) const {
  std::array<pollfd, 2> watched{{{descriptor, events, 0}, {stopped_.descriptor(), POLLIN, 0}}};
  // Counting short waits, not time, lets a job that was suspended as a whole go on.
  constexpr std::chrono::milliseconds kSlice(100);
  for (std::chrono::milliseconds waited{};
       waited < timeout_ || (patience == Patience::while_host_answers && does_host_answer(descriptor, timeout_));
       waited += kSlice) {
    const auto ready =
        TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), patience == Patience::endless ? -1 : kSlice.count()));
    if (watched[1].revents != 0) throw NetworkError("the session has ended.");
    if (ready > 0) return;
  }
  throw NetworkError(fmt::format("no answer for {:g} s.", std::chrono::duration<double>(timeout_).count()));
}

void Network::stop() const { eventfd_write(stopped_.descriptor(), 1); }

TlsStream::TlsStream(const Network& network, File socket, Side side)
    : network_(network), socket_(std::move(socket)), side_(side), ssl_(SSL_new(network.context_.get()), OpensslFree()) {
  if (!ssl_) throw std::bad_alloc();
  BIO* const bio = buffered(socket_);
  SSL_set_bio(ssl_.get(), bio, bio);
  // The larger curves take milliseconds. The host's settings still decide which of these the listening end accepts.
  if (side == Side::client && stays_on_host(socket_)) SSL_set1_groups_list(ssl_.get(), "P-256:X25519:P-384:P-521:X448");
  side == Side::client ? SSL_set_connect_state(ssl_.get()) : SSL_set_accept_state(ssl_.get());
}

template <class Call>
short TlsStream::step(Call call) {
  const std::scoped_lock lock(mutex_);
  ERR_clear_error();
  errno = 0;
  const int result = call(ssl_.get());
  const int system_error = errno;
  if (result > 0) return 0;
  const int error = SSL_get_error(ssl_.get(), result);
  if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) fail(ssl_.get(), error, system_error);
  return error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
}

short TlsStream::shake_hands() { return step(SSL_do_handshake); }

std::chrono::nanoseconds TlsStream::read(std::span<char> into, bool patient) {
  std::chrono::nanoseconds waited{};
  while (!into.empty()) {
    std::size_t count = 0;
    if (const short events = step([&](SSL* ssl) { return SSL_read_ex(ssl, into.data(), into.size(), &count); })) {
      const auto start = std::chrono::steady_clock::now();
      network_.wait(socket_.descriptor(), events, patient ? Patience::endless : patience_);
      waited += std::chrono::steady_clock::now() - start;
    }
    into = into.subspan(count);
  }
  return waited;
}

void TlsStream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    std::size_t count = 0;
    if (const short events = step([&](SSL* ssl) { return SSL_write_ex(ssl, bytes.data(), bytes.size(), &count); }))
      network_.wait(socket_.descriptor(), events, patience_);
    bytes.remove_prefix(count);
  }
}

void TlsStream::flush() {
  for (std::unique_lock lock(mutex_); BIO_flush(SSL_get_wbio(ssl_.get())) != 1; lock.lock()) {
    if (BIO_should_retry(SSL_get_wbio(ssl_.get())) == 0) throw NetworkError("the connection was closed.");
    lock.unlock();
    network_.wait(socket_.descriptor(), POLLOUT, patience_);
  }
}

void TlsStream::close() const { shutdown(socket_.descriptor(), SHUT_RDWR); }

}  // namespace mr::detail
