/* Stands where a Windows compiler or linker would, and has the test run the real one that Linux has, since under Wine
   a program cannot wait for one of Linux. relay.py is the other half. For each run, in C:\t\relay:
     NAME.job   the program, its directory, INCLUDE, LIB and its arguments, in UTF-16, each with a zero after it
     NAME.in    its input, if an argument is "-"
     NAME.done  comes back with the exit status as a byte, and NAME.out and NAME.err with the output */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

static const char* file_named(const char* suffix) {
  static char name[100];
  static DWORD started;
  if (started == 0) started = GetTickCount();
  sprintf(name, "C:\\t\\relay\\%lu-%lu.%s", GetCurrentProcessId(), started, suffix);
  return name;
}

static void put_field(FILE* job, const wchar_t* text) {
  if (text == NULL) text = L"";
  fwrite(text, sizeof *text, wcslen(text) + 1, job);
}

static void copy(FILE* from, FILE* to) {
  static char block[1 << 16];
  _setmode(_fileno(from), _O_BINARY);
  _setmode(_fileno(to), _O_BINARY);
  for (size_t size; (size = fread(block, 1, sizeof block, from)) > 0;) fwrite(block, 1, size, to);
  fflush(to);
}

int wmain(int count, wchar_t** words) {
  wchar_t program[1024], directory[1024];
  GetModuleFileNameW(NULL, program, 1024);
  GetCurrentDirectoryW(1024, directory);

  char draft[100];
  strcpy(draft, file_named("draft"));
  FILE* job = fopen(draft, "wb");
  put_field(job, program);
  put_field(job, directory);
  put_field(job, _wgetenv(L"INCLUDE"));
  put_field(job, _wgetenv(L"LIB"));
  for (int i = 1; i < count; ++i) {
    put_field(job, words[i]);
    if (wcscmp(words[i], L"-") == 0) copy(stdin, fopen(file_named("in"), "wb"));
  }
  fclose(job);
  MoveFileA(draft, file_named("job"));

  FILE* done;
  while ((done = fopen(file_named("done"), "rb")) == NULL) Sleep(10);
  copy(fopen(file_named("out"), "rb"), stdout);
  copy(fopen(file_named("err"), "rb"), stderr);
  return fgetc(done);
}
