// A small program to take instrumentation profiles of. Its argument is how often, in ten, a shape is a circle.
extern "C" int atoi(const char *);

struct Shape {
  virtual long area(long size) const = 0;
};
struct Circle : Shape {
  long area(long size) const override { return size * size * 355 / 113; }
};
struct Square : Shape {
  long area(long size) const override { return size * size; }
};

char from[64], to[64];

__attribute__((noinline)) long measure(const Shape &shape, long size) {
  if (size > 90 && size % 2 == 0) __builtin_memcpy(to, from, size % 4 + 1);
  return shape.area(size);
}

__attribute__((noinline)) int usage() { return 2; }

int main(int argc, char **argv) {
  if (argc > 2) return usage();
  const int circles = argc > 1 ? atoi(argv[1]) : 3;
  const Circle circle;
  const Square square;
  long sum = 0;
  for (int i = 0; i < 1000; i++) sum += measure(i % 10 < circles ? (const Shape &)circle : square, i % 100);
  return sum == 0;
}
