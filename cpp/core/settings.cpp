#include "core/settings.hpp"

namespace noparama {

const std::vector<double>& Settings::array(const std::string& key) const {
  if (!has(key)) throw std::invalid_argument(name + " needs the setting " + key);
  return values.at(key);
}

const std::vector<double>& Settings::array(const std::string& key, std::size_t size) const {
  if (array(key).size() != size) {
    throw std::invalid_argument(name + " needs " + std::to_string(size) + " values for " + key);
  }
  return array(key);
}

}  // namespace noparama
