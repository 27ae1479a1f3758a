// Calls a library from several threads at once, from forked children, and across dlclose. Prints the one sum it got.
#include <assert.h>
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "image.h"

enum { COUNT = 1 << 20, CALLERS = 3 };
static float numbers[COUNT], expected;
static __typeof__(_mlir_ciface_dot) *dot;

static float sum(void) {
  rilm_memref_1d_f32 x = {.aligned = numbers, .sizes = {COUNT}, .strides = {1}};
  return dot(&x, &x);
}

static void *call_often(void *unused) {
  for (int i = 0; i < 20; i++)
    assert(sum() == expected);
  return unused;
}

static int count_threads(void) {
  int count = -2;
  DIR *tasks = opendir("/proc/self/task");
  while (readdir(tasks))
    count++;
  closedir(tasks);
  return count;
}

int main(void) {
  alarm(120);
  for (int i = 0; i < COUNT; i++)
    numbers[i] = 1.0f / (1 + i % 977);
  for (int round = 0; round < 3; round++) {
    void *library = dlopen("./image.so", RTLD_NOW);
    dot = dlsym(library, "_mlir_ciface_dot");
    expected = sum();
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
      pthread_create(&callers[i], NULL, call_often, NULL);
    int status;
    if (fork() == 0) {
      call_often(NULL);
      _exit(dlclose(library));
    }
    assert(wait(&status) > 0 && status == 0);
    for (int i = 0; i < CALLERS; i++)
      pthread_join(callers[i], NULL);
    dlclose(library);
    // A thread that has been joined stays listed for a moment.
    while (count_threads() > 1)
      usleep(1000);
  }
  printf("%a\n", expected);
}
