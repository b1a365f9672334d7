#include <cstdio>

#include "pricing.h"

constexpr size_t kOrders = 100000;

// The first rule that compiles is used. The first one here has a typing error.
static const char* const kRules[] = {
    "q p x",
    "q p * q p * q 25 < * 100 / - 120 * 100 / 499 +",
};

static Order orders[kOrders];
static Ledger ledger;

int main() {
  Rule rule;
  for (const char* text : kRules) {
    try {
      compile_rule(text, rule);
      break;
    } catch (const RuleError& error) {
      std::printf("skipped \"%s\": %s\n", text, error.reason);
    }
  }

  generate_orders(orders, kOrders);
  for (Order& order : orders) order.total = run_vm(rule, order);
  post_totals(ledger, orders, kOrders);

  int64_t revenue = 0;
  for (int64_t total : ledger.totals) revenue += total;
  std::printf("revenue %lld\n", static_cast<long long>(revenue));
  std::printf("suspicious %zu\n", count_suspicious(orders, kOrders));
  std::printf("checksum %08x\n", integrity::checksum(&ledger, sizeof ledger));
}
