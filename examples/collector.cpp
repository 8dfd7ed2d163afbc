// A toy language runtime, whose collector is measured apart from its mutator.
//
//   c++ -O2 -g -o collector collector.cpp $(pkg-config --cflags --libs pshwpc)
//   psrun -o counts.xml ./collector && psprocess counts.xml
//   psrun -c profile -o profile.xml ./collector && psprocess --by region profile.xml
#include <cstdio>
#include <pshwpc.hpp>
#include <random>
#include <vector>

namespace {

struct Cell {
  Cell* next;
  bool is_marked;
};

class Heap {
 public:
  explicit Heap(size_t cells) : cells_(cells) { sweep(); }

  // Null where the heap is full.
  Cell* allocate(Cell* next) {
    Cell* cell = free_;
    if (cell == nullptr) return nullptr;
    free_ = cell->next;
    cell->next = next;
    return cell;
  }

  void collect(const std::vector<Cell*>& roots) {
    const ps::Region collector("collector");
    {
      const ps::Region marking("mark");
      for (Cell* root : roots) mark(root);
    }
    const ps::Region sweeping("sweep");
    sweep();
  }

 private:
  static void mark(Cell* cell) {
    for (; cell != nullptr && !cell->is_marked; cell = cell->next) cell->is_marked = true;
  }

  void sweep() {
    free_ = nullptr;
    for (Cell& cell : cells_) {
      if (!cell.is_marked) {
        cell.next = free_;
        free_ = &cell;
      }
      cell.is_marked = false;
    }
  }

  std::vector<Cell> cells_;
  Cell* free_ = nullptr;
};

// Grows lists, and drops one now and then, until the heap is full.
void mutate(Heap& heap, std::vector<Cell*>& lists, std::minstd_rand& random) {
  const ps::Region mutator("mutator");
  for (;;) {
    Cell*& list = lists[random() % lists.size()];
    Cell* longer = heap.allocate(random() % 256 == 0 ? nullptr : list);
    if (longer == nullptr) return;
    list = longer;
  }
}

}  // namespace

int main() {
  const int collections = 20;
  Heap heap(1000000);
  std::vector<Cell*> lists(1000);
  std::minstd_rand random;
  for (int i = 0; i < collections; ++i) {
    mutate(heap, lists, random);
    heap.collect(lists);
  }
  std::printf("%d collections\n", collections);
}
