#include "pricing.h"

void sort_batches(Order* orders, size_t count) {
  constexpr size_t kBatch = 4;
  for (Order* batch = orders; batch + kBatch <= orders + count; batch += kBatch) {
    for (size_t i = 1; i < kBatch; i++) {
      const Order moving = batch[i];
      size_t at = i;
      for (; at > 0 && batch[at - 1].customer > moving.customer; at--) batch[at] = batch[at - 1];
      batch[at] = moving;
    }
  }
}

void generate_orders(Order* orders, size_t count) {
  uint64_t state = 0x2545f4914f6cdd1d;
  for (size_t i = 0; i < count; i++) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    orders[i].customer = 1 + state % 3000;
    orders[i].quantity = 1 + (state >> 20) % 40;
    orders[i].unit_price = 99 + (state >> 40) % 5000;
  }
}
