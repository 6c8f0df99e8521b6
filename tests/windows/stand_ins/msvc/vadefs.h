/* nvcc takes a Windows source for MSVC's, and knows none of clang's built-in names. This is the x64 convention. */
#pragma once

typedef char* va_list;

#ifdef __cplusplus
extern "C"
#endif
    void __va_start(va_list*, ...);

#define _crt_va_start(list, last) __va_start(&list, last)
#define _crt_va_arg(list, type) (*(type*)((list += 8) - 8))
#define _crt_va_end(list) (list = 0)
