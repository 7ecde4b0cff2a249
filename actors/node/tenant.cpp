#include "node/tenant.hpp"

#include <boost/filesystem/operations.hpp>

#include "link.hpp"
#include "process/spawn.hpp"
#include "side_data/side_leases.hpp"
#include "storage/staging_area.hpp"
#include "worker_process.hpp"

namespace mr::actors {
namespace {

class Tenant {
 public:
  Tenant(Self& self, Channel channel, const NodeOptions& options, NodeCapacity& capacity)
      : self_(self), options_(options), capacity_(capacity), driver_(self, std::move(channel)) {}

  void run() {
    constexpr Time kShareCheck{100};
    while (true) {
      const std::optional<Envelope> envelope = self_.receive_within(kShareCheck);
      if (envelope && envelope->is<Disconnected>()) return;
      try {
        if (envelope) std::visit([this](const auto& request) { serve(request); }, envelope->message());
      } catch (...) {
        self_.send(driver_.out(), current_failure());
      }
      if (worker_ && share_->slots() != slots_) self_.send(driver_.out(), Slots{slots_ = share_->slots()});
    }
  }

 private:
  [[nodiscard]] const std::string& scratch() const { return options_.resources.scratch.value(); }

  void serve(const Lease& lease) {
    Missing missing;
    for (const SideFile& file : lease.files) {
      if (!leases_.lease_cached(file.content)) missing.contents.push_back(file.content);
    }
    self_.send(driver_.out(), missing);
  }

  void serve(const Chunk& chunk) {
    if (chunk.offset != 0 && !upload_) throw Error("an upload goes on that has failed.");
    try {
      if (chunk.offset == 0) upload_.emplace(spool_in(scratch())());
      upload_->file.write_at(chunk.offset, chunk.bytes.view());
    } catch (const PlacedError& error) {
      upload_.reset();
      throw StorageError(error.what());
    }
    if (chunk.is_last) {
      const Spool whole = *std::move(upload_);
      upload_.reset();
      leases_.lease(chunk.file, whole.path);
    }
    self_.send(driver_.out(), Done{});
  }

  void serve(const EndLease& end) { leases_.release(end.contents); }

  void serve(const StartWorker& start) {
    if (worker_) throw Error("a connection has one worker.");
    share_.emplace(capacity_, start.setup.threads, start.setup.memory);
    WorkerSetup setup = start.setup;
    setup.threads = share_->threads();
    setup.memory = share_->memory();
    setup.scratch = scratch();
    setup.host = options_.listen.host;
    setup.ports = options_.worker_ports;
    worker_.emplace(
        WorkerProcess::Program{start.program.empty() ? kThisProgram : SideCache::path_of(scratch(), start.program),
                               start.name, link_libraries(start.libraries)},
        setup, [this] { return self_.has_mail(); });
    WorkerJoined joined = worker_->joined();
    joined.slots = slots_ = share_->slots();
    self_.send(driver_.out(), joined);
  }

  void serve(Autopsy /*request*/) { self_.send(driver_.out(), worker_ ? worker_->autopsy() : Loss{}); }
  void serve(StatusQuery /*request*/) { self_.send(driver_.out(), capacity_.status()); }
  static void serve(const auto& /*other*/) { throw Error("a node got a message that is not meant for it."); }

  /// Returns a directory with the libraries under their names, if there are any.
  std::string link_libraries(const Settings& libraries) {
    if (libraries.empty()) return "";
    const boost::filesystem::path& directory = libraries_.emplace(scratch(), scratch()).path() / "libraries";
    boost::filesystem::create_directory(directory);
    for (const auto& [name, content] : libraries) {
      check_plain_name(name);
      boost::filesystem::create_symlink(SideCache::path_of(scratch(), content), directory / name);
    }
    return directory.string();
  }

  Self& self_;
  const NodeOptions& options_;
  NodeCapacity& capacity_;
  Link driver_;
  SideLeases leases_{scratch(), options_.resources.cache_size};
  std::optional<Spool> upload_;
  std::optional<NodeCapacity::Share> share_;
  std::uint32_t slots_ = 0;  ///< As the driver knows them.
  std::optional<StagingArea> libraries_;
  std::optional<WorkerProcess> worker_;  ///< Last, so that it ends before all that it uses.
};

}  // namespace

void run_tenant(Self& self, Channel channel, const NodeOptions& options, NodeCapacity& capacity) {
  channel.limit_frames(kLargestNodeFrame);
  channel.outwait_suspension();
  Tenant(self, std::move(channel), options, capacity).run();
}

}  // namespace mr::actors
