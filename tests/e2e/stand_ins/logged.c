// Notes its arguments in LOG, and runs PROGRAM with them.

#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  FILE* log = fopen(LOG, "a");
  if (log == NULL) return 126;
  for (int i = 1; i < argc; ++i) fprintf(log, "%s ", argv[i]);
  fputc('\n', log);
  fclose(log);
  argv[0] = PROGRAM;
  execv(PROGRAM, argv);
  return 127;
}
