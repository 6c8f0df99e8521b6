/* A cl.exe that has the test run its command, since under Wine a program cannot wait for one of Linux.
   NAME.job holds its folder and its arguments, one a line. NAME.done is the exit status as a byte, then the output. */
#include <stdio.h>
#include <windows.h>

int main(int count, char** words) {
  if (count == 1) return fputs("Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35207\n", stderr) < 0;

  char draft[80], name[90], folder[MAX_PATH];
  sprintf(draft, "C:\\t\\relay\\%lu-%lu", GetCurrentProcessId(), GetTickCount());
  GetCurrentDirectoryA(sizeof folder, folder);
  FILE* file = fopen(draft, "wb");
  fputs(folder, file);
  for (int i = 1; i < count; ++i) fprintf(file, "\n%s", words[i]);
  fclose(file);
  sprintf(name, "%s.job", draft);
  MoveFileA(draft, name);

  sprintf(name, "%s.done", draft);
  while ((file = fopen(name, "rb")) == NULL) Sleep(20);
  const int status = fgetc(file);
  for (int byte; (byte = fgetc(file)) != EOF;) putchar(byte);
  return status;
}
