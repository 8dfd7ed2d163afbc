/* An MPI program in which rank R works for (R + 1) * 100 ms. */
#include <mpi.h>

#include "work.h"

SPINNER(uneven)

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  uneven((rank + 1) * 100);
  return MPI_Finalize();
}
