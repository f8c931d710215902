#include "kernels/tile.hpp"

#include "kernels/pack.hpp"

// Eigen's packet types carry an aliasing attribute, which a template argument drops harmlessly.
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wignored-attributes"
#endif

namespace noparama {

Tile gather(const Data& data, Items items) {
  namespace simd = Eigen::internal;
  using Packet = simd::packet_traits<double>::type;
  auto& buffer = scratch<LaneTable, Tile>();
  const int width = data.columns, count = static_cast<int>(items.size());
  if (std::ssize(buffer) < width) buffer.resize(width);
  Lanes* const columns = buffer.data();
  int first = 0;
  for (; first < count; first += kPacket) {
    const double* rows[kPacket];
    for (int r = 0; r < kPacket; ++r) rows[r] = data.row(items[first + r < count ? first + r : 0]);
    int j = 0;
    for (; j + kPacket <= width; j += kPacket) {
      simd::PacketBlock<Packet, kPacket> block;
      for (int r = 0; r < kPacket; ++r) block.packet[r] = simd::ploadu<Packet>(rows[r] + j);
      simd::ptranspose(block);
      for (int r = 0; r < kPacket; ++r) simd::pstoreu(&columns[j + r][first], block.packet[r]);
    }
    for (; j < width; ++j) {
      for (int r = 0; r < kPacket; r += kPackWidth) {
        store(columns[j], first + r, pack_of([&](int lane) { return rows[r + lane][j]; }));
      }
    }
  }
  for (int j = 0; first < kTile && j < width; ++j) {
    const Pack padding = splat(data.row(items[0])[j]);
    for (int lane = first; lane < kTile; lane += kPackWidth) store(columns[j], lane, padding);
  }
  return {columns, count};
}

}  // namespace noparama
