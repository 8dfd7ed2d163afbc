#include "libpsmeasure/record/data/access_rules.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "common/text.hpp"

namespace pskit {
namespace {

// "exact 4*1 0*8 +8": its kind, each register's DWARF number and scale, and its constant.
std::string described(const Access& access) {
  constexpr std::array kKinds = {"exact", "chain", "near", "none", "unknown"};
  std::string text = kKinds.at(static_cast<size_t>(access.kind));
  if (!access.has_address()) return text;
  for (const auto& [number, scale, width] : access.address.terms)
    text += fmt::format(" {}*{}{}", number, scale, std::array{"", "u", "s"}.at(size_t(width)));
  return fmt::format("{}{} {:+}{}", text, access.address.is_in_module ? " module" : "",
                     static_cast<int64_t>(access.address.constant),
                     access.writes ? " written" : "");
}

// In the hexadecimal code of a function, '@' marks the sample.
void expect_access(decltype(decode_x86) decode, const std::string& expected, std::string code) {
  const size_t mark = code.find('@');
  const AccessRules rules(decode(from_hex(code.erase(mark, 1)).value(), 0));
  EXPECT_EQ(described(rules.before(mark / 2)), expected) << code;
}

// clang-format off
TEST(AccessRules, AnAddressComesFromIntactRegisters) {
  expect_access(decode_x86, "exact 4*1 0*8 +8",
    "f20f1044c608"  // movsd 8(%rsi,%rax,8),%xmm0
    "@c3"  // ret
  );
  expect_access(decode_x86, "exact 9*1 +0 written",
    "41830101"  // addl $1,(%r9)
    "@c3"  // ret
  );
  expect_access(decode_x86, "exact 5*1 +0 written",
    "488b07"  // mov (%rdi),%rax
    "@48ffc0"  // inc %rax
    "488907"  // mov %rax,(%rdi)
  );
  expect_access(decode_x86, "exact module +22",
    "8b0510000000"  // mov 16(%rip),%eax
    "@c3"  // ret
  );
  expect_access(decode_x86, "exact 7*1 +0",
    "53"  // push %rbx
    "@c3"  // ret
  );
  expect_access(decode_x86, "exact 4*1 1*4 +4",
    "488d0496"  // lea (%rsi,%rdx,4),%rax
    "8b4004"  // mov 4(%rax),%eax
    "@c3"  // ret
  );
  expect_access(decode_aarch64, "exact 1*1 2*8 +0",
    "207862fc"  // ldr d0,[x1,x2,lsl 3]
    "@c0035fd6"  // ret
  );
  expect_access(decode_aarch64, "exact 1*1 2*4s +0 written",
    "20d822b8"  // str w0,[x1,w2,sxtw 2]
    "@c0035fd6"  // ret
  );
  expect_access(decode_aarch64, "exact 1*1 -8",
    "208440f8"  // ldr x0,[x1],8
    "@c0035fd6"  // ret
  );
  expect_access(decode_aarch64, "exact 31*1 +0 written",
    "fd7bbea9"  // stp x29,x30,[sp,-32]!
    "@c0035fd6"  // ret
  );
  expect_access(decode_aarch64, "exact 1*1 2*16 +8",
    "2010028b"  // add x0,x1,x2,lsl 4
    "000440f9"  // ldr x0,[x0,8]
    "@c0035fd6"  // ret
  );
}

TEST(AccessRules, WhatTouchesNoMemoryBlamesNothing) {
  expect_access(decode_x86, "none",
    "8b07"  // mov (%rdi),%eax
    "f20f5ec1"  // divsd %xmm1,%xmm0
    "@c3"  // ret
  );
  expect_access(decode_x86, "none",
    "488d0437"  // lea (%rdi,%rsi),%rax
    "@c3"  // ret
  );
  expect_access(decode_x86, "none",
    "660f1f0400"  // nopw 0(%rax,%rax)
    "@c3"  // ret
  );
  expect_access(decode_x86, "none",
    "0f180f"  // prefetcht0 (%rdi)
    "@c3"  // ret
  );
  expect_access(decode_aarch64, "none",
    "0018611e"  // fdiv d0,d0,d1
    "@c0035fd6"  // ret
  );
  expect_access(decode_aarch64, "none",
    "000080f9"  // prfm pldl1keep,[x0]
    "@c0035fd6"  // ret
  );
}

TEST(AccessRules, ALoadThatFeedsItselfIsAChain) {
  expect_access(decode_x86, "chain 0*1 +8",
    "488b4008"  // 1: mov 8(%rax),%rax
    "@4885c0"  // test %rax,%rax
    "75f7"  // jne 1b
  );
  expect_access(decode_x86, "chain 5*1 0*4 +0",
    "8b0487"  // 1: mov (%rdi,%rax,4),%eax
    "@4898"  // cltq
    "ffca"  // dec %edx
    "75f7"  // jne 1b
  );
  expect_access(decode_x86, "chain 0*1 +8",
    "85d6"  // 1: test %edx,%esi
    "7406"  // je 2f
    "488b4008"  // mov 8(%rax),%rax
    "@ebf6"  // jmp 1b
    "488b4010"  // 2: mov 16(%rax),%rax
    "ebf0"  // jmp 1b
  );
  expect_access(decode_aarch64, "chain 0*1 +8",
    "000440f9"  // 1: ldr x0,[x0,8]
    "@e0ffffb5"  // cbnz x0,1b
  );
  expect_access(decode_aarch64, "chain 1*1 0*4u +0",
    "205860b8"  // 1: ldr w0,[x1,w0,uxtw 2]
    "@420400f1"  // subs x2,x2,1
    "c1ffff54"  // b.ne 1b
  );
}

TEST(AccessRules, APointerToSomethingElseIsNoChain) {
  expect_access(decode_x86, "unknown",
    "488b7f08"  // mov 8(%rdi),%rdi
    "@c3"  // ret
  );
  expect_access(decode_x86, "unknown",
    "488b06"  // 1: mov (%rsi),%rax
    "488b4008"  // mov 8(%rax),%rax
    "@ebf7"  // jmp 1b
  );
  expect_access(decode_x86, "unknown",
    "488b4008"  // 1: mov 8(%rax),%rax
    "@488b4010"  // mov 16(%rax),%rax
    "ebf6"  // jmp 1b
  );
  expect_access(decode_aarch64, "unknown",
    "200040f9"  // 1: ldr x0,[x1]
    "000440f9"  // ldr x0,[x0,8]
    "@c0ffffb5"  // cbnz x0,1b
  );
}

TEST(AccessRules, ALostIndexLeavesTheBase) {
  expect_access(decode_x86, "near 4*1 +0",
    "488b04c6"  // mov (%rsi,%rax,8),%rax
    "@c3"  // ret
  );
  expect_access(decode_x86, "near 4*1 +0",
    "48c1e004"  // shl $4,%rax
    "4801f0"  // add %rsi,%rax
    "8b00"  // mov (%rax),%eax
    "@c3"  // ret
  );
  expect_access(decode_x86, "near 5*1 +0",
    "c4e2ed9204cf"  // vgatherdpd %ymm2,(%rdi,%xmm1,8),%ymm0
    "@c3"  // ret
  );
  expect_access(decode_x86, "unknown",
    "488b04d0"  // mov (%rax,%rdx,8),%rax
    "@c3"  // ret
  );
}

TEST(AccessRules, AJumpsTargetNeedsOneLikelyWayIn) {
  expect_access(decode_x86, "exact 5*1 0*8 +0",
    "31c0"  // xor %eax,%eax
    "@48ffc0"  // 1: inc %rax
    "483914c7"  // cmp %rdx,(%rdi,%rax,8)
    "75f7"  // jne 1b
  );
  expect_access(decode_x86, "exact 5*1 +0",
    "483917"  // cmp %rdx,(%rdi)
    "7402"  // je 1f
    "c3"  // ret
    "90"  // nop
    "@c3"  // 1: ret
  );
  expect_access(decode_x86, "none",
    "31c0"  // xor %eax,%eax
    "@ffc0"  // 1: inc %eax
    "75fc"  // jne 1b
  );
  expect_access(decode_x86, "unknown",
    "8b06"  // mov (%rsi),%eax
    "@ffc0"  // 1: inc %eax
    "75fc"  // jne 1b
  );
  expect_access(decode_x86, "unknown",
    "483917"  // cmp %rdx,(%rdi)
    "7402"  // je 1f
    "8b06"  // mov (%rsi),%eax
    "@c3"  // 1: ret
  );
  expect_access(decode_x86, "unknown",
    "@8b07"  // mov (%rdi),%eax
  );
  expect_access(decode_x86, "unknown",
    "ffd0"  // call *%rax
    "@c3"  // ret
  );
  expect_access(decode_aarch64, "unknown",
    "230040f9"  // ldr x3,[x1]
    "@420400f1"  // 1: subs x2,x2,1
    "e1ffff54"  // b.ne 1b
  );
}

TEST(AccessRules, WhatHasNoOneAddressIsUnknown) {
  expect_access(decode_x86, "unknown",
    "64488b042528000000"  // mov %fs:40,%rax
    "@c3"  // ret
  );
  expect_access(decode_x86, "unknown",
    "90"  // nop
    "@f3a4"  // rep movsb
  );
}

TEST(AccessRules, DecodingGoesOnPastWideVectors) {
  expect_access(decode_x86, "exact 5*1 +0",
    "62f36d4825d955"  // vpternlogd $0x55,%zmm1,%zmm2,%zmm3
    "c5fb93c9"  // kmovd %k1,%ecx
    "62f2754850541601"  // vpdpbusd 64(%rsi,%rdx),%zmm1,%zmm2
    "62f17d207407"  // vpcmpeqb (%rdi),%ymm16,%k0
    "8b07"  // mov (%rdi),%eax
    "@c3"  // ret
  );
  expect_access(decode_aarch64, "exact 1*1 +0",
    "e0e3d825"  // ptrue p0.d
    "200040f9"  // ldr x0,[x1]
    "@c0035fd6"  // ret
  );
}

// clang-format on

}  // namespace
}  // namespace pskit
