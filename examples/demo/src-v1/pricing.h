// Prices a day's orders by rules that the shop writes in postfix notation.
#pragma once

#include <cstddef>
#include <cstdint>

struct Order {
  int64_t customer;
  int64_t quantity;
  int64_t unit_price;
  int64_t total;
};

enum class Op : uint8_t { Push, Quantity, UnitPrice, Add, Subtract, Multiply, Divide, Min, Halt };

struct Step {
  Op op;
  int32_t operand;
};

struct Rule {
  Step steps[64];
};

struct RuleError {
  const char* reason;
};

struct Ledger {
  static constexpr size_t kSlots = 8192;
  int64_t customers[kSlots];
  int64_t totals[kSlots];
};

void compile_rule(const char* text, Rule& rule);
int64_t run_vm(const Rule& rule, const Order& order);

void generate_orders(Order* orders, size_t count);
void sort_batches(Order* orders, size_t count);
void post_totals(Ledger& ledger, const Order* orders, size_t count);

namespace util {
uint32_t checksum(const void* data, size_t size);
}
