/* What msvcrt.lib adds to the DLLs of the C runtime: the program's start, and what compiled code takes for granted. */
#define _ACRTIMP /* it defines some of what the headers declare */
#include <corecrt_startup.h>
#include <stdlib.h>

#pragma comment(lib, "ucrtbase")
#pragma comment(lib, "vcruntime140")
#pragma comment(lib, "kernel32")

#pragma section(".CRT$XCA", read)
#pragma section(".CRT$XCZ", read)
__declspec(allocate(".CRT$XCA")) static _PVFV first_constructor;
__declspec(allocate(".CRT$XCZ")) static _PVFV last_constructor;

void _initterm(_PVFV* first, _PVFV* last);
int main(int count, char** words);

int mainCRTStartup(void) {
  _configure_narrow_argv(_crt_argv_unexpanded_arguments);
  _initialize_narrow_environment();
  _initterm(&first_constructor, &last_constructor);
  exit(main(__argc, __argv));
}

int atexit(_PVFV function) {
  return _crt_atexit(function);
}

/* Thread-local storage, and on it the guard of a function's static variable, for one thread. */
#pragma section(".tls", read, write)
#pragma section(".tls$ZZZ", read, write)
__declspec(allocate(".tls")) static char first_local;
__declspec(allocate(".tls$ZZZ")) static char last_local;
unsigned _tls_index;
const void* const _tls_used[5] = {&first_local, &last_local, &_tls_index};
__declspec(thread) int _Init_thread_epoch = -2;

void _Init_thread_header(int* guard) {
  if (*guard == 0) *guard = -1;
}

void _Init_thread_footer(int* guard) {
  *guard = -2;
}

void _Init_thread_abort(int* guard) {
  *guard = 0;
}

/* The stack is neither probed nor checked for overruns. */
void __chkstk(void) {}
size_t __security_cookie;
void __security_check_cookie(size_t cookie) {}

int __GSHandlerCheck(void) {
  return 1;
}

int _fltused;
const void* type_info_table __asm__("??_7type_info@@6B@");

/* operator new[], and operator delete with a size and for an array. */
void* new_array(size_t size) __asm__("??_U@YAPEAX_K@Z");
void delete_sized(void* memory) __asm__("??3@YAXPEAX_K@Z");
void delete_array(void* memory) __asm__("??_V@YAXPEAX@Z");

void* new_array(size_t size) {
  return malloc(size);
}

void delete_sized(void* memory) {
  free(memory);
}

void delete_array(void* memory) {
  free(memory);
}
