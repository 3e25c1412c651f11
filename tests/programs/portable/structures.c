// Structures with padding, sent, gathered and packed.
#include <stddef.h>

#include "show.h"

typedef struct {
  char kind;
  double mass;
  int id;
} Particle;

int main(int argc, char** argv) {
  start(&argc, &argv);
  MPI_Datatype fields, type;
  MPI_Type_create_struct(
      3, (int[]){1, 1, 1},
      (MPI_Aint[]){offsetof(Particle, kind), offsetof(Particle, mass), offsetof(Particle, id)},
      (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_INT}, &fields);
  MPI_Type_create_resized(fields, 0, sizeof(Particle), &type);
  MPI_Type_commit(&type);
  Particle mine[2] = {{'a', rank + 0.5, rank}, {'b', rank + 0.25, -rank}}, all[2 * MOST];
  MPI_Sendrecv_replace(mine, 2, type, right, 0, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Allgather(mine, 2, type, all, 2, type, MPI_COMM_WORLD);
  int digests[2 * MOST];
  for (int i = 0; i < 2 * size; ++i)
    digests[i] = all[i].kind + (int)(1000 * all[i].mass) + all[i].id;
  show("particles", digests, 2 * size);

  char packed[64];
  int position = 0;
  MPI_Pack(mine, 2, type, packed, sizeof packed, &position, MPI_COMM_WORLD);
  MPI_Bcast(packed, sizeof packed, MPI_PACKED, 2, MPI_COMM_WORLD);
  position = 0;
  MPI_Unpack(packed, sizeof packed, &position, mine, 2, type, MPI_COMM_WORLD);
  show("unpacked", &mine[1].id, 1);
  MPI_Finalize();
}
