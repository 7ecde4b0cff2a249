/// Plain values to and from their twins in a Cap'n Proto schema. Members are matched with fields by their position.
#pragma once

#include <boost/pfr/core.hpp>
#include <capnp/dynamic.h>
#include <mr/config.hpp>
#include <mr/counters.hpp>
#include <mr/detail/buffer.hpp>
#include <mr/detail/shape.hpp>
#include <mr/error.hpp>

#include <chrono>

namespace mr::detail::twins {

using capnp::DynamicEnum;
using capnp::DynamicList;
using capnp::DynamicStruct;
using capnp::DynamicValue;

struct Counter {
  std::string group;
  std::string name;
  std::int64_t value;
};

struct Setting {
  std::string name;
  std::string value;
};

template <class T>
concept Nullable = kIsInstance<T, std::optional> || kIsInstance<T, std::shared_ptr>;

template <class T>
concept List = kIsInstance<T, std::vector> || kIsArray<T>;

inline capnp::StructSchema::FieldList fields_of(capnp::StructSchema schema, std::size_t members) {
  const auto fields = schema.getFields();
  if (fields.size() != members)
    throw Error(std::string("a message differs from its schema: ") + schema.getProto().getDisplayName().cStr());
  return fields;
}

/// Where a value goes: a field of a struct, or an item of a list.
struct Field {
  DynamicStruct::Builder parent;
  capnp::StructSchema::Field field;

  void set(const DynamicValue::Reader& value) { parent.set(field, value); }
  void set_enum(std::uint16_t value) { set(DynamicEnum(field.getType().asEnum(), value)); }
  DynamicStruct::Builder init_struct() { return parent.init(field).as<DynamicStruct>(); }
  DynamicList::Builder init_list(std::size_t size) {
    return parent.init(field, static_cast<unsigned>(size)).as<DynamicList>();
  }
};

struct Item {
  DynamicList::Builder list;
  unsigned index;

  void set(const DynamicValue::Reader& value) { list.set(index, value); }
  DynamicStruct::Builder init_struct() { return list[index].as<DynamicStruct>(); }
};

class Writer {
 public:
  std::vector<Buffer> blocks;

  template <class T>
  void fill(DynamicStruct::Builder out, const T& value) {
    if constexpr (Variant<T>) {
      const Field chosen{out, fields_of(out.getSchema(), std::variant_size_v<T>)[static_cast<unsigned>(value.index())]};
      std::visit([&](const auto& alternative) { put(chosen, alternative); }, value);
    } else {
      const auto fields = fields_of(out.getSchema(), boost::pfr::tuple_size_v<T>);
      unsigned index = 0;
      boost::pfr::for_each_field(value, [&](const auto& member) { put(Field{out, fields[index++]}, member); });
    }
  }

 private:
  template <class Place, class T>
  void put(Place place, const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      place.set(value);
    } else if constexpr (std::is_enum_v<T>) {
      place.set_enum(static_cast<std::uint16_t>(value));
    } else if constexpr (std::is_empty_v<T>) {
      place.set(capnp::VOID);
    } else if constexpr (std::same_as<T, std::chrono::milliseconds>) {
      place.set(value.count());
    } else if constexpr (std::same_as<T, std::string>) {
      place.set(capnp::Data::Reader(reinterpret_cast<const kj::byte*>(value.data()), value.size()));
    } else if constexpr (std::same_as<T, Buffer>) {
      place.set(blocks.size());
      blocks.push_back(value);
    } else if constexpr (Nullable<T>) {
      if (value) put(place, *value);
    } else if constexpr (List<T>) {
      put_all(place.init_list(value.size()), value);
    } else if constexpr (std::same_as<T, Settings>) {
      Item item{place.init_list(value.size()), 0};
      for (const auto& [name, text] : value) put(Item{item.list, item.index++}, Setting{name, text});
    } else if constexpr (std::same_as<T, Counters>) {
      Item item{place.init_list(value.size()), 0};
      for (const auto& [group, counts] : value.groups()) {
        for (const auto& [name, count] : counts) put(Item{item.list, item.index++}, Counter{group, name, count});
      }
    } else {
      fill(place.init_struct(), value);
    }
  }

  template <class Items>
  void put_all(DynamicList::Builder out, const Items& items) {
    using T = typename Items::value_type;
    unsigned index = 0;
    if constexpr (std::is_arithmetic_v<T>) {
      auto numbers = out.as<capnp::List<T>>();
      for (const T number : items) numbers.set(index++, number);
    } else {
      for (const T& item : items) put(Item{out, index++}, item);
    }
  }
};

class Reader {
 public:
  explicit Reader(const std::vector<Buffer>& blocks) : blocks_(blocks) {}

  template <class T>
  void get(const DynamicValue::Reader& in, T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      value = in.as<T>();
    } else if constexpr (std::is_enum_v<T>) {
      if (in.as<DynamicEnum>().getEnumerant() == nullptr) throw Error("a message has a value of an unknown kind.");
      value = static_cast<T>(in.as<DynamicEnum>().getRaw());
    } else if constexpr (std::same_as<T, std::chrono::milliseconds>) {
      value = T(in.as<typename T::rep>());
    } else if constexpr (std::same_as<T, std::string>) {
      const auto bytes = in.as<capnp::Data>().asChars();
      value.assign(bytes.begin(), bytes.end());
    } else if constexpr (std::same_as<T, Buffer>) {
      value = blocks_.at(in.as<std::uint32_t>());
    } else if constexpr (kIsInstance<T, std::optional>) {
      value = made<typename T::value_type>(in);
    } else if constexpr (kIsInstance<T, std::shared_ptr>) {
      value = std::make_shared<typename T::element_type>(made<std::remove_const_t<typename T::element_type>>(in));
    } else if constexpr (List<T>) {
      get_all(in.as<DynamicList>(), value);
    } else if constexpr (std::same_as<T, Settings>) {
      for (Setting& setting : made<std::vector<Setting>>(in)) value[setting.name] = std::move(setting.value);
    } else if constexpr (std::same_as<T, Counters>) {
      for (const Counter& counter : made<std::vector<Counter>>(in))
        value.add(counter.group, counter.name, counter.value);
    } else if constexpr (Variant<T>) {
      get_alternative(in.as<DynamicStruct>(), value, std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (!std::is_empty_v<T>) {
      get_members(in.as<DynamicStruct>(), value);
    }
  }

  template <class T>
  T made(const DynamicValue::Reader& in) {
    T value{};
    get(in, value);
    return value;
  }

 private:
  template <class Items>
  void get_all(DynamicList::Reader in, Items& items) {
    using T = typename Items::value_type;
    if constexpr (!kIsArray<Items>) items.resize(in.size());
    std::size_t index = 0;
    if constexpr (std::is_arithmetic_v<T>) {
      for (const T number : in.as<capnp::List<T>>()) items.at(index++) = number;
    } else {
      for (const DynamicValue::Reader item : in) get(item, items[index++]);
    }
  }

  template <class T, std::size_t... Index>
  void get_alternative(DynamicStruct::Reader in, T& value, std::index_sequence<Index...> /*all*/) {
    const auto which = in.which();
    if (which == nullptr) throw Error("a message is of an unknown kind.");
    const capnp::StructSchema::Field field = which.orDefault(capnp::StructSchema::Field());
    ((field.getIndex() == Index ? get(in.get(field), value.template emplace<Index>()) : void()), ...);
  }

  template <class T>
  void get_members(DynamicStruct::Reader in, T& value) {
    const auto fields = fields_of(in.getSchema(), boost::pfr::tuple_size_v<T>);
    unsigned index = 0;
    boost::pfr::for_each_field(value, [&]<class Member>(Member& member) {
      const capnp::StructSchema::Field field = fields[index++];
      if (!kIsInstance<Member, std::optional> || in.has(field)) get(in.get(field), member);
    });
  }

  const std::vector<Buffer>& blocks_;
};

}  // namespace mr::detail::twins
