// Rank 1 has four times the work of rank 0, which waits for it.
#include <mpi.h>
#include <unistd.h>

#include "work.h"

SPINNER(work)

DISTINCT static double total_of(double own) {
  double total = 0;
  MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* waits */
  return total;
}

// Asleep, so that rank 1 spends no time in MPI however little of a CPU rank 0 gets.
static void await_rank_0(void) {
  int has_arrived = 0;
  while (!has_arrived) {
    usleep(5000);
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &has_arrived, MPI_STATUS_IGNORE);
  }
  MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  int rank = 0;
  double total = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int round = 0; round < 4; ++round) {
    if (rank == 1) await_rank_0();
    work(rank == 1 ? 200 : 50);
    if (rank == 0) MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    total += total_of(rank);
  }
  MPI_Finalize();
  return total != 4;
}
