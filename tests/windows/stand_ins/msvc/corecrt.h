/* Microsoft's header has these macros too, and CUDA's headers use them. */
#include_next <corecrt.h>

#define _CRTIMP _ACRTIMP
#define __CRTDECL __cdecl
