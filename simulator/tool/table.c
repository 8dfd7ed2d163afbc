/* Valgrind's own tables take an allocation for each item, and a division for each look. */
#include "simulator/tool/tool.h"

struct __attribute__((packed, aligned(4))) TableSlot {
  uint32_t value;
  uint64_t key;
};

uint64_t mix(uint64_t hash, uint64_t value) {
  const __uint128_t product = (__uint128_t)(hash * 0xd6e8feb86659fd93 ^ value) * 0x9e3779b97f4a7c15;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static struct TableSlot* slot_of(const struct Table* table, uint64_t key) {
  for (size_t at = mix(0, key);; ++at) {
    struct TableSlot* slot = &table->slots[at & (table->size - 1)];
    if (slot->value == 0 || slot->key == key) return slot;
  }
}

static void grow(struct Table* table) {
  const struct Table old = *table;
  table->size = old.size > 0 ? 2 * old.size : 256;
  table->slots = VG_(calloc)("table", table->size, sizeof *table->slots);
  for (size_t i = 0; i < old.size; ++i) {
    if (old.slots[i].value != 0) *slot_of(table, old.slots[i].key) = old.slots[i];
  }
  if (old.slots != NULL) VG_(free)(old.slots);
}

uint32_t* table_entry(struct Table* table, uint64_t key) {
  if (3 * table->used >= 2 * table->size) grow(table);
  struct TableSlot* slot = slot_of(table, key);
  table->used += slot->value == 0;
  slot->key = key;
  return &slot->value;
}

uint32_t table_find(const struct Table* table, uint64_t key) {
  return table->size > 0 ? slot_of(table, key)->value : 0;
}

void table_clear(struct Table* table) {
  if (table->slots != NULL) VG_(free)(table->slots);
  *table = (struct Table){0};
}

void* make_room(void* items, uint32_t count, uint32_t* room, size_t item_bytes) {
  if (count < *room) return items;
  *room = count > 0 ? 2 * count : 16;
  return VG_(realloc)("array", items, *room * item_bytes);
}
