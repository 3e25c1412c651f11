// A datatype with gaps, against plain numbers on the other side; the gaps must stay as they are.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  for (int rows = 3; rows < 100000; rows *= 150) {
    MPI_Datatype strided, column;
    MPI_Type_vector(rows, 1, size, MPI_INT, &strided);
    MPI_Type_create_resized(strided, 0, sizeof(int), &column);
    MPI_Type_commit(&column);
    const int cells = rows * size;
    int *matrix = numbers(cells), *plain = numbers(cells);
    MPI_Bcast(matrix + 1, 1, column, 2, MPI_COMM_WORLD);
    show("broadcast", matrix, cells);
    MPI_Scatter(matrix, 1, column, plain, rows, MPI_INT, 1, MPI_COMM_WORLD);
    show("scattered", plain, cells);
    MPI_Gather(numbers(rows), rows, MPI_INT, matrix, 1, column, 3, MPI_COMM_WORLD);
    show("gathered", matrix, cells);
    MPI_Allgather(numbers(rows), rows, MPI_INT, matrix, 1, column, MPI_COMM_WORLD);
    show("gathered by all", matrix, cells);
    MPI_Alltoall(numbers(cells), 1, column, plain, rows, MPI_INT, MPI_COMM_WORLD);
    show("transposed", plain, cells);
    MPI_Type_free(&column);
  }
  MPI_Finalize();
}
