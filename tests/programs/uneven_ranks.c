// Rank 1 has four times the work of rank 0, which waits for it.
#include <mpi.h>

#include "work.h"

SPINNER(work)

DISTINCT static double total_of(double own) {
  double total = 0;
  MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* waits */
  return total;
}

int main(int argc, char** argv) {
  int rank = 0;
  double total = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int round = 0; round < 4; ++round) {
    work(rank == 1 ? 200 : 50);
    total += total_of(rank);
  }
  MPI_Finalize();
  return total != 4;
}
