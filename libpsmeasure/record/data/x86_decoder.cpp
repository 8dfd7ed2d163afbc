#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "libpsmeasure/record/data/capstone_library.hpp"
#include "libpsmeasure/record/data/instruction.hpp"

namespace pskit {
namespace {

constexpr unsigned kRax = 0;
constexpr unsigned kRdi = 5;
constexpr unsigned kRsp = 7;
// rax, rdx, rcx, rsi, rdi and r8 to r11.
constexpr uint64_t kX86CallerSaved = 0xf37;

// Of a general register, or of any part of one.
std::optional<unsigned> x86_number(std::string_view name) {
  constexpr std::array<std::string_view, 8> kStems = {"a", "d", "c", "b", "si", "di", "bp", "sp"};
  if (name.size() > 1 && name[0] == 'r' && name[1] >= '1' && name[1] <= '9')
    return parse_integer<unsigned>(name.substr(1, name.find_first_of("bwd") - 1));
  if (name.size() == 3 && (name[0] == 'r' || name[0] == 'e')) name.remove_prefix(1);
  if (!name.empty() && contains("xlh", name.substr(name.size() - 1))) name.remove_suffix(1);
  const auto* stem = std::ranges::find(kStems, name);
  if (stem == kStems.end()) return std::nullopt;
  return static_cast<unsigned>(stem - kStems.begin());
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return name.starts_with(start); });
}

// Capstone's own marks of what is read and what is written are often wrong, so these go by names.
class X86Reader {
 public:
  X86Reader(const Capstone& capstone, const cs_insn& raw)
      : capstone_(capstone), raw_(raw), x86_(raw.detail->x86), name_(raw.mnemonic) {
    own_.address = raw.address;
    own_.is_repeated = name_.starts_with("rep") && !name_.ends_with("ret");
    name_.remove_prefix(name_.rfind(' ') + 1);
  }

  DecodedInstruction read() && {
    own_.is_padding = name_ == "nop" || name_ == "int3";
    own_.is_comparison = name_ == "cmp" || name_ == "test";
    read_flow();
    read_registers();
    read_access();
    read_result();
    return std::move(own_);
  }

 private:
  std::optional<unsigned> number_of(unsigned id) const {
    return x86_number(capstone_.register_name(id));
  }
  std::optional<unsigned> register_at(size_t index) const {
    const cs_x86_op& operand = x86_.operands[index];
    return index < x86_.op_count && operand.type == X86_OP_REG ? number_of(operand.reg)
                                                               : std::nullopt;
  }

  bool writes_first_operand() const {
    if (own_.is_comparison || name_ == "bt") return false;
    return x86_.op_count > 1 || starts_with_any(name_, {"inc", "dec", "neg", "not", "set", "pop",
                                                        "fst", "fist", "bswap"});
  }

  void read_flow() {
    using Flow = DecodedInstruction::Flow;
    if (starts_with_any(name_, {"ret", "ud2", "hlt"})) own_.flow = Flow::kStop;
    if (starts_with_any(name_, {"j", "loop"})) own_.flow = Flow::kBranch;
    if (name_ == "jmp") own_.flow = Flow::kJump;
    if (name_ == "call" || name_ == "syscall") own_.flow = Flow::kCall;
    if (own_.flow != Flow::kNext && x86_.op_count == 1 && x86_.operands[0].type == X86_OP_IMM)
      own_.target = static_cast<uint64_t>(x86_.operands[0].imm);
  }

  void read_registers() {
    const auto add = [&](std::optional<unsigned> number) {
      if (number) own_.written |= uint64_t{1} << *number;
    };
    if (own_.is_comparison || own_.is_padding) return;
    for (const unsigned id : capstone_.written_registers(raw_)) add(number_of(id));
    if (writes_first_operand()) own_.destination = register_at(0);
    add(own_.destination);
    if (name_ == "xchg" || name_ == "xadd") add(register_at(1));
    if (name_ == "cmpxchg") add(kRax);
    if (own_.flow == DecodedInstruction::Flow::kCall) own_.written |= kX86CallerSaved;
  }

  RegisterSum sum_of(const x86_op_mem& memory) const {
    RegisterSum sum{.constant = static_cast<uint64_t>(memory.disp)};
    if (memory.base == X86_REG_RIP) {
      sum.constant += raw_.address + raw_.size;
      sum.is_in_module = true;
    }
    if (const auto base = number_of(memory.base)) sum.terms.push_back({*base});
    if (const auto index = number_of(memory.index)) {
      sum.terms.push_back({*index, static_cast<uint64_t>(memory.scale)});
    } else if (memory.index != X86_REG_INVALID) {
      sum.lacks_terms = true;
    }
    return sum;
  }

  void read_access() {
    if (own_.is_padding || name_ == "lea" || name_.starts_with("prefetch")) return;
    const auto leaves_at = [&](unsigned number) {
      own_.access = {Access::Kind::kExact, {{{number}}}, 1};
      own_.updates_address = true;
    };
    if (name_.starts_with("stos")) return leaves_at(kRdi);
    for (size_t i = 0; i < x86_.op_count; ++i) {
      const cs_x86_op& operand = x86_.operands[i];
      if (operand.type != X86_OP_MEM) continue;
      const bool is_thread_local =
          operand.mem.segment == X86_REG_FS || operand.mem.segment == X86_REG_GS;
      if (own_.access.has_address() || is_thread_local || x86_.addr_size != sizeof(uint64_t)) {
        own_.access = {Access::Kind::kUnknown};
        return;
      }
      own_.access = {Access::Kind::kExact, sum_of(operand.mem), operand.size,
                     name_ == "xchg" || (i == 0 && writes_first_operand())};
      // Older releases of Capstone take a vector of indexes for a general register.
      if (contains(name_, "gather") || contains(name_, "scatter")) {
        own_.access.address.terms.resize(operand.mem.base != X86_REG_INVALID ? 1 : 0);
        own_.access.address.lacks_terms = true;
      }
    }
    const bool uses_stack = name_ == "push" || name_ == "pop" || name_ == "leave";
    if (uses_stack && !own_.access.has_address()) leaves_at(kRsp);
  }

  void read_result() {
    if (name_ == "cdqe") own_.destination = kRax;
    own_.only_widens = name_ == "cdqe" || ((name_ == "mov" || name_ == "movsxd") &&
                                           own_.destination && register_at(1) == own_.destination);
    if (!own_.destination || x86_.op_count != 2 || x86_.operands[0].size != sizeof(uint64_t))
      return;
    const cs_x86_op& source = x86_.operands[1];
    if (name_ == "lea") own_.result = sum_of(source.mem);
    if (name_ != "mov" && name_ != "add") return;
    RegisterSum& sum = own_.result.emplace();
    if (name_ == "add") sum.terms.push_back({*own_.destination});
    if (source.type == X86_OP_IMM) {
      sum.constant = static_cast<uint64_t>(source.imm);
    } else if (const auto number = register_at(1)) {
      sum.terms.push_back({*number});
    } else {
      sum.lacks_terms = true;
    }
  }

  const Capstone& capstone_;
  const cs_insn& raw_;
  const cs_x86& x86_;
  std::string_view name_;  // without its prefixes
  DecodedInstruction own_;
};

// Capstone lacks many instructions of AVX-512, and one that it cannot measure would hide the rest
// of its function. But all those with a VEX or an EVEX prefix are laid out alike. Returns the
// length, or 0 for any other.
size_t read_vector_instruction(std::string_view code, DecodedInstruction& own) {
  constexpr std::array<unsigned, 16> kNumbers = {0, 2, 1,  3,  7,  6,  4,  5,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
  const auto byte = [&](size_t at) { return at < code.size() ? uint8_t(code[at]) : 0U; };
  const size_t prefix = byte(0) == 0xc5 ? 2 : byte(0) == 0xc4 ? 3 : byte(0) == 0x62 ? 4 : 0;
  if (prefix == 0) return 0;
  const unsigned map = prefix == 2 ? 1 : byte(1) & 7U;
  const unsigned opcode = byte(prefix);
  const unsigned mode = byte(prefix + 1) >> 6U;
  const bool has_index_byte = mode != 3 && (byte(prefix + 1) & 7U) == 4;
  const unsigned low_base = byte(prefix + (has_index_byte ? 2 : 1)) & 7U;
  const bool has_no_base = mode == 0 && low_base == 5;
  const bool has_immediate =
      map == 3 || (map == 1 && (opcode / 4 == 0x70 / 4 || (opcode >= 0xc2 && opcode <= 0xc6)));

  // It may write the general register that either of its fields names.
  const unsigned base = kNumbers[low_base + (prefix > 2 && (byte(1) & 0x20U) == 0 ? 8 : 0)];
  const unsigned other = kNumbers[(byte(prefix + 1) >> 3U & 7U) + ((byte(1) & 0x80U) == 0 ? 8 : 0)];
  if (mode == 3) own.written = uint64_t{1} << base | uint64_t{1} << other;
  if (mode != 3) own.access = {Access::Kind::kExact, {{{base}}, 0, false, true}, 1};
  if (has_no_base) own.access = {Access::Kind::kUnknown};
  const size_t displacement = mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0;
  return prefix + 2 + (has_index_byte ? 1 : 0) + displacement + (has_immediate ? 1 : 0);
}

}  // namespace

std::vector<DecodedInstruction> decode_x86(std::string_view code, uint64_t address) {
  Capstone capstone(CS_ARCH_X86, CS_MODE_64);
  std::vector<DecodedInstruction> all;
  while (!code.empty()) {
    DecodedInstruction vector{address};
    const size_t vector_size = read_vector_instruction(code, vector);
    const cs_insn* raw = capstone.decode(code, address);
    const bool is_known = raw != nullptr && (uint8_t(code[0]) != 0x62 || raw->size == vector_size);
    const size_t size = is_known ? raw->size : vector_size;
    if (size == 0 || size > code.size()) break;
    all.push_back(is_known ? X86Reader(capstone, *raw).read() : std::move(vector));
    code.remove_prefix(size);
    address += size;
  }
  return all;
}

}  // namespace pskit
