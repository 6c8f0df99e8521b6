/* Under nvcc, CUDA's own header declares the functions, in ways that Wine's header contradicts. */
#pragma once

#ifdef __CUDACC__
#include <corecrt.h>

extern "C" {
_ACRTIMP double frexp(double, int*), ldexp(double, int), nearbyint(double);
double _j0(double), _j1(double), _jn(int, double), _y0(double), _y1(double), _yn(int, double);
}

template <typename T>
bool isfinite(T) throw();
template <typename T>
bool isinf(T) throw();
template <typename T>
bool isnan(T) throw();
#else
#include_next <math.h>
#endif
