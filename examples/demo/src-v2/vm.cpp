#include "pricing.h"

constexpr int kStackSize = 16;

void compile_rule(const char* text, Rule& rule) {
  Step* step = rule.steps;
  for (; *text; text++) {
    if (*text == ' ') continue;
    if (*text >= '0' && *text <= '9') {
      int32_t number = *text - '0';
      while (text[1] >= '0' && text[1] <= '9') number = number * 10 + (*++text - '0');
      *step++ = {Op::Push, number};
      continue;
    }
    const char* const symbols = "qp+-*/<";
    int index = 0;
    while (symbols[index] && symbols[index] != *text) index++;
    if (!symbols[index]) throw RuleError{"unknown operator"};
    *step++ = {static_cast<Op>(index + 1), 0};
  }
  *step = {Op::Halt, 0};
}

int64_t run_vm(const Rule& rule, const Order& order) {
  int64_t stack[kStackSize];
  int64_t* top = stack;
  for (const Step* step = rule.steps;; step++) {
    if (top - stack >= kStackSize) throw RuleError{"stack overflow"};
    switch (step->op) {
      case Op::Push: *top++ = step->operand; break;
      case Op::Quantity: *top++ = order.quantity; break;
      case Op::UnitPrice: *top++ = order.unit_price; break;
      case Op::Add: top--, top[-1] += *top; break;
      case Op::Subtract: top--, top[-1] -= *top; break;
      case Op::Multiply: top--, top[-1] *= *top; break;
      case Op::Divide: top--, top[-1] /= *top; break;
      case Op::Min: top--, top[-1] = *top < top[-1] ? *top : top[-1]; break;
      case Op::Halt: return top[-1];
    }
  }
}
