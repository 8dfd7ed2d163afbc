/* The mappings that hold code, and the sites in them. */
#include "simulator/tool/tool.h"
/* After the basics. */
#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcfile.h>

Sites sites;
Pieces pieces;

struct Code {
  struct CodeRecord record;
  HChar* path;
};

static ARRAY(struct Code) mappings; /* the executable's comes first */
static uint64_t entered;            /* stands for what is mapped at the code being translated */
static struct Table site_numbers;
bool is_in_agent;

static void announce(const struct Code* code) {
  struct CodeRecord* record =
      add_record(kRecordCode, sizeof *record, code->path, VG_(strlen)(code->path));
  *record = code->record;
}

void announce_all_code(void) {
  for (uint32_t i = 0; i < mappings.count; ++i) announce(&mappings.items[i]);
}

static uint64_t identity_of(const struct CodeRecord* code) {
  return code->inode != 0 ? mix(mix(code->device, code->inode), code->start - code->file_offset)
                          : 0;
}

/* Counts are placed by the mappings that psrun knows when it gets them. */
static void forget_code_under(const struct CodeRecord* new_code) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < mappings.count; ++i) {
    const struct Code old = mappings.items[i];
    if (old.record.start >= new_code->start + new_code->length ||
        new_code->start >= old.record.start + old.record.length) {
      mappings.items[kept++] = old;
      continue;
    }
    if (identity_of(&old.record) != identity_of(new_code)) send_tallies();
    VG_(free)(old.path);
  }
  mappings.count = kept;
}

void enter_code_at(Addr address) {
  const NSegment* segment = VG_(am_find_nsegment)(address);
  if (segment == NULL) return;
  const struct CodeRecord found = {segment->start, segment->end - segment->start + 1,
                                   (uint64_t)segment->offset, segment->dev, segment->ino};
  entered = identity_of(&found);
  const HChar* name = VG_(am_get_filename)(segment);
  is_in_agent = name != NULL && VG_(strcmp)(VG_(basename)(name), "heap-agent.so") == 0;
  for (uint32_t i = 0; i < mappings.count; ++i) {
    const struct CodeRecord* known = &mappings.items[i].record;
    if (address - known->start < known->length && identity_of(known) == entered) return;
  }
  const struct Code code = {found, VG_(strdup)("path", name != NULL ? name : "")};
  forget_code_under(&found);
  *APPEND(mappings) = code;
  announce(&code);
  /* psrun must find the file before the program can delete it. */
  const bool may_be_deleted = found.inode != 0 && VG_(strncmp)(code.path, "/usr/", 5) != 0;
  if (options.by_address && may_be_deleted) wait_for_psrun();
}

static uint32_t intern_site(uint64_t hash, struct Site site) {
  uint32_t* number = table_entry(&site_numbers, mix(hash, entered));
  if (*number == 0) {
    tl_assert2(sites.count < 1U << (32 - kTagBits), "the program has too much code");
    *APPEND(sites) = site;
    *number = sites.count;
  }
  return *number - 1;
}

uint32_t site_at(Addr address, enum SiteKind kind, unsigned size, unsigned ordinal) {
  return intern_site(mix(address, ordinal << 16 | size << 8 | kind),
                     (struct Site){.kind = kind, .size = (uint16_t)size, .address = address});
}

uint32_t site_of_run(uint32_t first) {
  uint64_t hash = 0;
  for (const struct Piece* piece = &pieces.items[first]; piece < pieces.items + pieces.count;
       ++piece) {
    hash = mix(mix(hash, piece->address), *(const uint64_t*)piece->counts);
  }
  const struct Site run = {
      .kind = kSiteRun, .size = (uint16_t)(pieces.count - first), .first_piece = first};
  const uint32_t site = intern_site(hash, run);
  if (sites.items[site].first_piece != first) pieces.count = first;
  return site;
}
