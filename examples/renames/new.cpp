// The program after two renames: the namespace geo is now shapes, and the type Point is now Vec2.
#include <cstdio>

struct Vec2 {
  double x, y;
};

static double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }

namespace shapes {

class Shape {
public:
  virtual double area() const = 0;
  virtual bool contains(Vec2 p) const = 0;
};

class Circle : public Shape {
  double radius = 40;

public:
  double area() const override { return 3.14159 * radius * radius; }
  bool contains(Vec2 p) const override { return p.x * p.x + p.y * p.y < radius * radius; }
};

class Triangle : public Shape {
  Vec2 a{60, 0}, b{0, 30};

public:
  double area() const override { return cross(a, b) / 2; }
  bool contains(Vec2 p) const override {
    if (cross(a, p) < 0 || cross(p, b) < 0) return false;
    return cross(a, p) + cross(p, b) < cross(a, b);
  }
};

int count_inside(const Shape &shape, Vec2 from, Vec2 to) {
  int inside = 0;
  for (double x = from.x; x < to.x; x++)
    for (double y = from.y; y < to.y; y++)
      if (shape.contains({x, y})) inside++;
  return inside;
}

double error(const Shape &shape, int inside) { return inside > shape.area() ? inside - shape.area() : shape.area() - inside; }

} // namespace shapes

Vec2 mirrored(Vec2 p) { return {-p.x, -p.y}; }

int main() {
  shapes::Circle circle;
  shapes::Triangle triangle;
  const shapes::Shape *all[] = {&circle, &triangle};
  for (const shapes::Shape *shape : all)
    std::printf("%.1f\n", shapes::error(*shape, shapes::count_inside(*shape, mirrored({64, 64}), {64, 64})));
}
