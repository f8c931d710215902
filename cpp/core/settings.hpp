#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace noparama {

// A family, partition prior or move, as Python describes it: checked, and in encoded units.
struct Settings {
  std::string name;
  std::map<std::string, std::vector<double>> values;
  std::vector<Settings> parts;

  bool has(const std::string& key) const { return values.contains(key); }
  const std::vector<double>& array(const std::string& key) const;
  const std::vector<double>& array(const std::string& key, std::size_t size) const;
  double number(const std::string& key) const { return array(key, 1)[0]; }
  int integer(const std::string& key) const { return static_cast<int>(number(key)); }
  double number_or(const std::string& key, double fallback) const {
    return has(key) ? number(key) : fallback;
  }
};

// Families and moves enter themselves here by name, from their own files.
template <class Product>
class Registry {
 public:
  using Factory = std::unique_ptr<Product> (*)(const Settings&);

  static bool add(const std::string& name, Factory factory) {
    return factories().emplace(name, factory).second;
  }
  template <class Type>
  static bool add(const std::string& name) {
    return add(name, [](const Settings& settings) -> std::unique_ptr<Product> {
      return std::make_unique<Type>(settings);
    });
  }
  static std::unique_ptr<Product> make(const Settings& settings) {
    const auto found = factories().find(settings.name);
    if (found == factories().end()) throw std::invalid_argument("unknown name " + settings.name);
    return found->second(settings);
  }

 private:
  static std::map<std::string, Factory>& factories() {
    static std::map<std::string, Factory> by_name;
    return by_name;
  }
};

}  // namespace noparama
