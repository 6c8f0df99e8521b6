/* A driver's DLL that sees no GPU, and leaves a mark when it is loaded. */
#include <stdio.h>
#include <windows.h>

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void* reserved) {
  if (reason == DLL_PROCESS_ATTACH) fclose(fopen("C:\\t\\driver-was-loaded", "w"));
  return TRUE;
}

__declspec(dllexport) int cuDriverGetVersion(int* version) {
  *version = 13000;
  return 0;
}

__declspec(dllexport) int cuInit(unsigned flags) {
  return 100;
}
