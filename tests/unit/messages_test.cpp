#include "messages.hpp"

#include <boost/pfr/core.hpp>
#include <gtest/gtest.h>

namespace mr::actors {
namespace {

/// Gives every member a value of its own, and every list one item.
class Filler {
 public:
  template <class T>
  void fill(T& value) {
    if constexpr (std::is_enum_v<T> || std::same_as<T, bool>) {
      value = static_cast<T>(1);
    } else if constexpr (std::is_arithmetic_v<T>) {
      value = static_cast<T>(std::numeric_limits<T>::max() - next_++);
    } else if constexpr (std::same_as<T, Time>) {
      value = Time(next_++);
    } else if constexpr (std::same_as<T, std::string>) {
      value = std::to_string(next_++) + std::string("\0\xFF", 2);
    } else if constexpr (std::same_as<T, Settings>) {
      fill(value["name"]);
    } else if constexpr (std::same_as<T, Counters>) {
      value.add("group", "name", -next_++);
    } else if constexpr (kIsInstance<T, std::optional>) {
      fill(value.emplace());
    } else if constexpr (kIsInstance<T, std::vector>) {
      fill(value.emplace_back());
    } else if constexpr (kIsInstance<T, std::shared_ptr>) {
      const auto made = std::make_shared<Whereabouts>();
      fill(*made);
      value = made;
    } else if constexpr (kIsArray<T>) {
      fill(value.back());
    } else if constexpr (Variant<T>) {
      fill(value.template emplace<1>());
    } else if constexpr (!std::same_as<T, Buffer>) {
      boost::pfr::for_each_field(value, [this](auto& member) { this->fill(member); });
    }
  }

 private:
  std::uint16_t next_ = 1;
};

TEST(Frame, EveryMessageFitsItsSchemaAndComesBackTheSame) {
  const auto check = [](Message sent) {
    const Frame blank = to_frame(sent);
    std::visit([](auto& body) { Filler().fill(body); }, sent);
    const Frame frame = to_frame(sent);
    const Message received = from_frame(frame);
    EXPECT_EQ(received.index(), sent.index());
    EXPECT_EQ(kind_of(frame), sent.index());
    EXPECT_EQ(to_frame(received).message.view(), frame.message.view()) << sent.index();
    EXPECT_EQ(blank.message.view() == frame.message.view(),
              std::visit([]<class T>(const T&) { return std::is_empty_v<T>; }, sent));
  };
  [&]<std::size_t... Index>(std::index_sequence<Index...>) { (check(Message(std::in_place_index<Index>)), ...); }
  (std::make_index_sequence<std::variant_size_v<Message>>());
}

TEST(Frame, PassesBlocksByPointer) {
  MemoryPool pool(1 << 20);
  const Buffer records = pool.allocate(100);
  const AddRun sent{7, 1, {{1, 2, 3}, 4}, {{5, 6, 100, {}, {}, records}, {8, 9, 10, {}, ScratchRange{11, 12, 13}}}};

  const AddRun got = std::get<AddRun>(from_frame(to_frame(sent)));

  EXPECT_EQ(got.blocks.at(0).bytes.data(), records.data());
  EXPECT_FALSE(got.blocks.at(0).spill);
  EXPECT_EQ(got.blocks.at(1).spill.value().offset, 12);
}

TEST(Frame, OneThatIsCutShortOrLacksItsBlockThrows) {
  const Frame frame = to_frame(Batch{});
  EXPECT_NO_THROW(from_frame(frame));
  EXPECT_THROW(from_frame({frame.message.slice(0, frame.message.size() - 8), frame.blocks}), std::exception);
  EXPECT_THROW(from_frame({frame.message}), std::exception);
}

}  // namespace
}  // namespace mr::actors
