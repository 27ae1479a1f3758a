// rilm build image.mlir -o image.o --header
// cc main.c image.o -lm -o main && ./main
#include <stdio.h>
#include <stdlib.h>

#include "image.h"

int main(void) {
  int8_t pixels[1][2][3] = {{{1, 2, 3}, {4, 5, 6}}};
  rilm_memref_3d_i8 image = {.aligned = &pixels[0][0][0], .sizes = {1, 2, 3}, .strides = {6, 3, 1}};
  rilm_memref_3d_i8 mirrored;
  _mlir_ciface_mirror(&mirrored, &image);
  printf("mirrored:");
  for (int i = 0; i < 6; i++)
    printf(" %d", mirrored.aligned[mirrored.offset + i]);
  free(mirrored.allocated);

  float numbers[] = {1, 2, 3};
  rilm_memref_1d_f32 x = {.aligned = numbers, .sizes = {3}, .strides = {1}};
  printf("\ndot: %g\n", _mlir_ciface_dot(&x, &x));
}
