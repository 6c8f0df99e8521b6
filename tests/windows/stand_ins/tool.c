/* Stands in for vswhere, cl, nvcc and others, by the files that lie beside it. For NAME.exe:
     NAME.exe.log     gets a line for each run
     NAME.exe.hangs   makes it start two generations of copies, and all three wait
     NAME.exe.WORD    is printed when the first argument is WORD
     NAME.exe.banner  is printed to standard error when there is no argument
   It always exits 0, and makes nothing. */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

static wchar_t self[1024];

static FILE* beside(const wchar_t* suffix, const wchar_t* mode) {
  static wchar_t name[2048];
  _snwprintf(name, 2047, L"%ls.%ls", self, suffix);
  return _wfopen(name, mode);
}

static void hang(const wchar_t* generation) {
  if (wcscmp(generation, L"grandchild") != 0) {
    wchar_t line[1100];
    STARTUPINFOW start = {.cb = sizeof start};
    PROCESS_INFORMATION started;
    _snwprintf(line, 1099, L"\"%ls\" %ls", self, wcscmp(generation, L"child") == 0 ? L"grandchild" : L"child");
    CreateProcessW(self, line, NULL, NULL, TRUE, CREATE_NEW_PROCESS_GROUP, NULL, NULL, &start, &started);
  }
  Sleep(300000);
}

int wmain(int count, wchar_t** words) {
  GetModuleFileNameW(NULL, self, 1024);
  FILE* log = beside(L"log", L"ab");
  for (int i = 1; i < count; ++i) fprintf(log, "%s%ls", i > 1 ? " " : "", words[i]);
  fputc('\n', log);
  fclose(log);

  const wchar_t* first = count > 1 ? words[1] : L"banner";
  if (beside(L"hangs", L"rb") != NULL) hang(first);
  FILE* answer = beside(first, L"rb");
  for (int byte; answer != NULL && (byte = fgetc(answer)) != EOF;) fputc(byte, count > 1 ? stdout : stderr);
  return 0;
}
