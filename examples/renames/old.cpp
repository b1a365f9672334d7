// The program before the renames. build.sh makes the other files here from this one and new.cpp.
#include <cstdio>

struct Point {
  double x, y;
};

static double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }

namespace geo {

class Shape {
public:
  virtual double area() const = 0;
  virtual bool contains(Point p) const = 0;
};

class Circle : public Shape {
  double radius = 40;

public:
  double area() const override { return 3.14159 * radius * radius; }
  bool contains(Point p) const override { return p.x * p.x + p.y * p.y < radius * radius; }
};

class Triangle : public Shape {
  Point a{60, 0}, b{0, 30};

public:
  double area() const override { return cross(a, b) / 2; }
  bool contains(Point p) const override {
    if (cross(a, p) < 0 || cross(p, b) < 0) return false;
    return cross(a, p) + cross(p, b) < cross(a, b);
  }
};

int count_inside(const Shape &shape, Point from, Point to) {
  int inside = 0;
  for (double x = from.x; x < to.x; x++)
    for (double y = from.y; y < to.y; y++)
      if (shape.contains({x, y})) inside++;
  return inside;
}

double error(const Shape &shape, int inside) { return inside > shape.area() ? inside - shape.area() : shape.area() - inside; }

} // namespace geo

Point mirrored(Point p) { return {-p.x, -p.y}; }

int main() {
  geo::Circle circle;
  geo::Triangle triangle;
  const geo::Shape *all[] = {&circle, &triangle};
  for (const geo::Shape *shape : all)
    std::printf("%.1f\n", geo::error(*shape, geo::count_inside(*shape, mirrored({64, 64}), {64, 64})));
}
