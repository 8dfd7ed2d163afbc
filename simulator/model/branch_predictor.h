/* A plain branch predictor, of the same sizes as callgrind's. */
#ifndef PSKIT_SIMULATOR_BRANCH_PREDICTOR_H
#define PSKIT_SIMULATOR_BRANCH_PREDICTOR_H

#include "simulator/model/cache.h"

enum { kHistories = 128, kBranchSlots = 128, kTargetSlots = 512 };

struct BranchPredictor {
  uint32_t history;                             /* the latest outcomes, a bit for each */
  uint8_t confidence[kHistories][kBranchSlots]; /* from 0 to 3, that the branch is taken */
  uint64_t targets[kTargetSlots];
};

/* `branch` is its address, without the bits that all instructions share. */
HOT bool mispredicts_outcome(struct BranchPredictor* predictor, uint64_t branch, bool is_taken) {
  static const uint8_t kNext[2][4] = {{0, 0, 1, 2}, {1, 2, 3, 3}};
  uint8_t* confidence = &predictor->confidence[predictor->history][branch % kBranchSlots];
  const bool expects_taken = *confidence >= 2;
  predictor->history = (predictor->history * 2 + is_taken) % kHistories;
  *confidence = kNext[is_taken][*confidence];
  return expects_taken != is_taken;
}

HOT bool mispredicts_target(struct BranchPredictor* predictor, uint64_t branch, uint64_t target) {
  const uint64_t expected = predictor->targets[branch % kTargetSlots];
  predictor->targets[branch % kTargetSlots] = target;
  return expected != target;
}

#endif
