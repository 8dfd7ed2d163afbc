#include <algorithm>

#include "common/text.hpp"
#include "libpsmeasure/record/data/capstone_library.hpp"
#include "libpsmeasure/record/data/instruction.hpp"

namespace pskit {
namespace {

constexpr size_t kAarch64InstructionBytes = 4;
// x0 to x18, and x30.
constexpr uint64_t kAarch64CallerSaved = 0x4007ffff;

std::optional<unsigned> aarch64_number(std::string_view name) {
  if (name == "fp") return 29;
  if (name == "lr") return 30;
  if (name == "sp" || name == "wsp") return 31;
  if (!name.starts_with('x') && !name.starts_with('w')) return std::nullopt;
  return parse_integer<unsigned>(name.substr(1));
}

class Aarch64Reader {
 public:
  Aarch64Reader(const Capstone& capstone, const cs_insn& raw)
      : capstone_(capstone), raw_(raw), arm_(raw.detail->arm64), name_(raw.mnemonic) {
    own_.address = raw.address;
  }

  DecodedInstruction read() && {
    own_.is_padding = name_ == "nop";
    read_flow();
    const auto* end = arm_.operands + arm_.op_count;
    const auto* memory = std::ranges::find(arm_.operands, end, ARM64_OP_MEM, &cs_arm64_op::type);
    if (memory != end && !name_.starts_with("prf")) {
      read_access(static_cast<size_t>(memory - arm_.operands));
    } else if (own_.flow == DecodedInstruction::Flow::kNext && memory == end) {
      read_result();
    }
    return std::move(own_);
  }

 private:
  std::string_view name_at(size_t index) const {
    const bool is_register = index < arm_.op_count && arm_.operands[index].type == ARM64_OP_REG;
    return is_register ? capstone_.register_name(arm_.operands[index].reg) : "";
  }
  void add_written(std::optional<unsigned> number) {
    if (number) own_.written |= uint64_t{1} << *number;
  }
  uint64_t last_immediate() const {
    return static_cast<uint64_t>(arm_.operands[arm_.op_count - 1].imm);
  }

  void read_flow() {
    using Flow = DecodedInstruction::Flow;
    if (name_.starts_with("ret") || name_ == "brk") own_.flow = Flow::kStop;
    if (name_.starts_with("b.") || name_.starts_with("cb") || name_ == "tbz" || name_ == "tbnz")
      own_.flow = Flow::kBranch;
    if (name_ == "b" || name_ == "br") own_.flow = Flow::kJump;
    if (name_.starts_with("bl") || name_ == "svc") own_.flow = Flow::kCall;
    if (own_.flow == Flow::kCall) own_.written = kAarch64CallerSaved;
    if (own_.flow == Flow::kBranch || name_ == "b") own_.target = last_immediate();
  }

  // The register, as the operand shifts and extends it.
  void add_term(RegisterSum& sum, unsigned id, const cs_arm64_op& operand) const {
    using Width = RegisterSum::Width;
    const auto number = aarch64_number(capstone_.register_name(id));
    const bool is_word = operand.ext == ARM64_EXT_SXTW || operand.ext == ARM64_EXT_UXTW;
    const bool is_plain = (is_word || operand.ext == ARM64_EXT_INVALID) &&
                          (operand.shift.type == ARM64_SFT_LSL || operand.shift.value == 0);
    sum.lacks_terms = sum.lacks_terms || !number || !is_plain;
    if (!number || !is_plain) return;
    const Width width = operand.ext == ARM64_EXT_SXTW ? Width::kSigned32 : Width::kUnsigned32;
    sum.terms.push_back(
        {*number, uint64_t{1} << operand.shift.value, is_word ? width : Width::kWhole});
  }

  unsigned bytes_moved(size_t registers) const {
    if (name_.ends_with('b') || name_.ends_with('h')) return name_.ends_with('b') ? 1 : 2;
    const size_t size = std::string_view("bhsdq").find(name_at(registers - 1).substr(0, 1));
    const unsigned each = name_at(registers - 1).starts_with('w') || name_.ends_with("sw") ? 4
                          : size != std::string_view::npos ? 1U << size
                                                           : 8;
    return name_.ends_with('p') ? 2 * each : each;
  }

  void read_access(size_t index) {
    const cs_arm64_op& operand = arm_.operands[index];
    const auto base = aarch64_number(capstone_.register_name(operand.mem.base));
    const bool is_store = name_.starts_with("st");
    const bool is_load = name_.starts_with("ldr") || name_.starts_with("ldur") ||
                         name_.starts_with("ldar") || name_.starts_with("ldp") ||
                         (name_.starts_with("ld") && contains("1234xn", name_.substr(2, 1)));
    // An exclusive store writes its status.
    for (size_t i = 0; i < (!is_store ? index : contains(name_, "x") ? 1 : 0); ++i)
      add_written(aarch64_number(name_at(i)));
    if (is_load && index == 1) own_.destination = aarch64_number(name_at(0));
    if (!base || index == 0) {
      own_.access = {Access::Kind::kUnknown};
      return;
    }
    RegisterSum address{{{*base}}, static_cast<uint64_t>(int64_t{operand.mem.disp})};
    if (operand.mem.index != ARM64_REG_INVALID) add_term(address, operand.mem.index, operand);
    const bool steps_after = index + 1 < arm_.op_count;
    if (steps_after || std::string_view(raw_.op_str).ends_with('!')) {
      add_written(base);
      own_.updates_address = true;
      address.lacks_terms = !name_at(index + 1).empty();
      address.constant = steps_after && !address.lacks_terms ? -last_immediate() : 0;
    }
    own_.access = {Access::Kind::kExact, std::move(address), bytes_moved(index), !is_load};
  }

  void read_result() {
    // These name only what they read.
    for (const std::string_view start : {"cmp", "cmn", "tst", "ccm", "msr"}) {
      if (name_.starts_with(start)) return;
    }
    own_.destination = aarch64_number(name_at(0));
    add_written(own_.destination);
    // From a pool of constants.
    if (name_.starts_with("ldr")) own_.access = {Access::Kind::kUnknown};
    own_.only_widens = (name_ == "sxtw" || name_ == "mov") && own_.destination &&
                       aarch64_number(name_at(1)) == own_.destination;
    if (!own_.destination || name_at(0).starts_with('w')) return;
    if (name_ == "adr" || name_ == "adrp") own_.result = {{}, last_immediate(), true};
    if (name_ != "mov" && name_ != "add") return;
    RegisterSum& sum = own_.result.emplace();
    for (size_t i = 1; i < arm_.op_count; ++i) {
      const cs_arm64_op& operand = arm_.operands[i];
      if (operand.type == ARM64_OP_IMM) {
        sum.constant += static_cast<uint64_t>(operand.imm) << operand.shift.value;
      } else {
        add_term(sum, operand.reg, operand);
      }
    }
  }

  const Capstone& capstone_;
  const cs_insn& raw_;
  const cs_arm64& arm_;
  std::string_view name_;
  DecodedInstruction own_;
};

}  // namespace

std::vector<DecodedInstruction> decode_aarch64(std::string_view code, uint64_t address) {
  Capstone capstone(CS_ARCH_ARM64, CS_MODE_ARM);
  std::vector<DecodedInstruction> all;
  for (size_t at = 0; at + kAarch64InstructionBytes <= code.size();
       at += kAarch64InstructionBytes) {
    const cs_insn* raw = capstone.decode(code.substr(at), address + at);
    all.push_back(raw != nullptr ? Aarch64Reader(capstone, *raw).read()
                                 : DecodedInstruction{.address = address + at,
                                                      .access = {Access::Kind::kUnknown},
                                                      .written = UINT64_MAX});
  }
  return all;
}

}  // namespace pskit
