#include "pricing.h"

static size_t slot_of(int64_t customer) {
  uint64_t hash = customer * 0x9e3779b97f4a7c15;
  hash ^= hash >> 29;
  hash *= 0xd6e8feb86659fd93;
  hash ^= hash >> 32;
  return hash % Ledger::kSlots;
}

void post_totals(Ledger& ledger, const Order* orders, size_t count) {
  for (size_t i = 0; i < count; i++) {
    size_t slot = slot_of(orders[i].customer);
    while (ledger.customers[slot] != 0 && ledger.customers[slot] != orders[i].customer) {
      slot = (slot + 1) % Ledger::kSlots;
    }
    ledger.customers[slot] = orders[i].customer;
    ledger.totals[slot] += orders[i].total;
  }
}

namespace util {

uint32_t checksum(const void* data, size_t size) {
  const auto* bytes = static_cast<const unsigned char*>(data);
  uint32_t sum = 0xffffffff;
  for (size_t i = 0; i < size; i++) {
    sum ^= bytes[i];
    for (int bit = 0; bit < 8; bit++) sum = (sum >> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum;
}

}  // namespace util
