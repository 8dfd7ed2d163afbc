/* Page faults for a Fortran program. */
#include "check.h"

void faults_(const int* count) { take_faults(*count); }
