/* A library with one function, called as -DNAME says. */
#include "work.h"

#ifndef NAME
#define NAME in_library
#endif

SPINNER(NAME)
