/* What has been counted since psrun was last told. */
#include "simulator/tool/tool.h"

/* With these, a tally's scope, stack and site fit one key, and memory is bounded. */
enum { kManyTallies = 200000, kManyScopes = 50000, kCountersInBank = 1024 };

Tallies tallies;
uint64_t running_scope;

static struct Table tally_numbers;
static ARRAY(struct ScopeRecord) scopes;
static struct Table scope_numbers;

/* Generated code holds the addresses of the counts, so a bank never moves. */
struct Bank {
  uint64_t counts[kCountersInBank];
  uint32_t sites[kCountersInBank];
  uint32_t used;
  struct Bank* previous;
};
static struct Bank* newest_bank;

void find_tally(uint32_t site, uint64_t context, uint64_t data) {
  const uint64_t key = data == kNoData ? context << (32 - kTagBits) | site : mix(context, site);
  uint32_t* number = table_entry(&tally_numbers, key);
  if (*number == 0) {
    *APPEND(tallies) = (struct Tally){
        site, (uint32_t)(running_scope >> kStackBits) - 1, running->stack, data, {0}};
    *number = tallies.count;
  }
  sites.items[site].context = context;
  sites.items[site].latest = *number - 1;
}

const struct HeapMap* heap_map;

static uint64_t data_at(uint64_t address) {
  if (address - running->stack_bottom < running->stack_bytes) return kSiteMark | kStackSite;
  const unsigned site = heap_map != NULL ? heap_site_at(heap_map, address) : kNoSite;
  return site == kNoSite ? address : kSiteMark | (uint64_t)heap_map->number << kMapShift | site;
}

uint64_t* counts_of_data(uint32_t site, uint64_t address) {
  const uint64_t data = data_at(address);
  const uint64_t context = mix(mix(0, running_scope | running->stack), data);
  if (sites.items[site].context != context) find_tally(site, context, data);
  return tallies.items[sites.items[site].latest].counts;
}

uint64_t* counter_of_run(uint32_t site) {
  static ARRAY(uint64_t*) counters;
  uint32_t* number = &sites.items[site].counter;
  if (*number != 0) return counters.items[*number - 1];
  if (newest_bank == NULL || newest_bank->used == kCountersInBank) {
    struct Bank* bank = VG_(calloc)("bank", 1, sizeof *bank);
    bank->previous = newest_bank;
    newest_bank = bank;
  }
  newest_bank->sites[newest_bank->used] = site;
  *APPEND(counters) = &newest_bank->counts[newest_bank->used++];
  *number = counters.count;
  return counters.items[*number - 1];
}

void leave_scope(void) {
  if (running == NULL) return;
  for (struct Bank* bank = newest_bank; bank != NULL; bank = bank->previous) {
    for (uint32_t i = 0; i < bank->used; ++i) {
      if (bank->counts[i] == 0) continue;
      *counts_of(bank->sites[i]) += bank->counts[i];
      bank->counts[i] = 0;
    }
  }
}

void stop_counting_in_place(void) {
  leave_scope();
  newest_bank = NULL;
}

void enter_scope(void) {
  if (running == NULL) return;
  const struct ScopeRecord scope = {running->tid, running->region};
  uint32_t* number = table_entry(&scope_numbers, mix(scope.tid, scope.region));
  if (*number == 0) {
    *APPEND(scopes) = scope;
    *number = scopes.count;
  }
  running_scope = (uint64_t)*number << kStackBits;
}

void forget_scopes(void) {
  scopes.count = 0;
  table_clear(&scope_numbers);
  enter_scope();
}

/* Where no addresses are wanted, the tallies of a scope are summed here while they come in a row.
 */
static uint64_t sums[kSimulatorCounters];
static uint32_t scope_of_sums;

static void send_count(uint32_t scope, uint32_t stack, Addr address, uint64_t data,
                       unsigned counter, uint64_t amount) {
  struct CountRecord* record = add_record(kRecordCount, sizeof *record, NULL, 0);
  *record = (struct CountRecord){address, data, amount, scope, stack & 0xffffff, counter & 0xff};
}

static void send_sums(void) {
  for (unsigned counter = 0; counter < kSimulatorCounters; ++counter) {
    if (sums[counter] != 0)
      send_count(scope_of_sums, kEmptyStack, 0, kNoData, counter, sums[counter]);
    sums[counter] = 0;
  }
}

HOT void add_count(const struct Tally* tally, Addr address, unsigned counter, uint64_t amount) {
  if (amount == 0 || !wants(counter)) return;
  if (options.by_address) {
    announce_stack(tally->stack);
    send_count(tally->scope, tally->stack, address, tally->data, counter, amount);
    return;
  }
  if (tally->scope != scope_of_sums) send_sums();
  scope_of_sums = tally->scope;
  sums[counter] += amount;
}

static void send_run(const struct Tally* tally, const struct Site* run) {
  for (uint32_t i = 0; i < run->size; ++i) {
    const struct Piece* piece = &pieces.items[run->first_piece + i];
    for (unsigned counter = 0; counter <= kCounterSingleOps; ++counter)
      add_count(tally, piece->address, counter, tally->counts[0] * piece->counts[counter]);
  }
}

static void send_tally(const struct Tally* tally, const struct Site* site) {
  static const uint8_t kFirstCounter[] = {[kSiteRead] = kCounterReadMisses,
                                          [kSiteWrite] = kCounterWriteMisses,
                                          [kSiteModify] = kCounterWriteMisses,
                                          [kSiteFetch] = kCounterFetchMisses,
                                          [kSiteFetchRest] = kCounterFetchMisses,
                                          [kSiteBranch] = kCounterMispredicted,
                                          [kSiteIndirect] = kCounterMispredictedIndirect};
  if (site->kind == kSiteRun) {
    send_run(tally, site);
    return;
  }
  uint64_t misses = 0;
  uint64_t unforeseen = 0;
  for (unsigned level = 3; level-- > 0;) {
    misses += tally->counts[level];
    unforeseen += tally->counts[3 + level];
    add_count(tally, site->address, kFirstCounter[site->kind] + level, misses);
    if (site->kind != kSiteWrite)
      add_count(tally, site->address, kCounterDemandMisses + level, unforeseen);
  }
}

void send_tallies(void) {
  if (running == NULL) return;
  leave_scope();
  for (uint32_t i = 0; i < scopes.count; ++i) {
    struct ScopeRecord* record = add_record(kRecordScope, sizeof *record, NULL, 0);
    *record = scopes.items[i];
  }
  for (uint32_t i = 0; i < tallies.count; ++i) {
    struct Site* site = &sites.items[tallies.items[i].site];
    send_tally(&tallies.items[i], site);
    site->context = 0;
  }
  send_sums();
  add_record(kRecordCommit, sizeof(struct ThreadRecord), NULL, 0);
  send_records();
  tallies.count = 0;
  table_clear(&tally_numbers);
  forget_scopes();
}

void send_tallies_if_many(void) {
  if (tallies.count >= kManyTallies || scopes.count >= kManyScopes) send_tallies();
}
