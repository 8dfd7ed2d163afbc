/* For programs written for PerfSuite, which include this beside <pshwpc.h>. */
#ifndef PERFSUITE_H
#define PERFSUITE_H

#include "pshwpc.h"

#endif
